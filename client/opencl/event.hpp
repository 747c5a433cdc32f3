#pragma once

#include "client/opencl/context.hpp"

namespace lull::icd {

class Queue;

// An event is open while its command is held in the driver, or until the program sets it. Then it is settled:
// it has a job, which ends by itself, or an outcome.
class Event : public Object<Event, _cl_event, Kind::event, CL_INVALID_EVENT> {
 public:
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

  explicit Event(Context& context);
  Event(Queue& queue, cl_command_type type);
  ~Event();

  Context& context() const { return *context_; }
  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  bool is_settled() const { return is_settled_.load(std::memory_order_acquire); }
  // Only once it is settled.
  const remote::Job& job() const { return turn_.job; }

  cl_int status() const;
  // Returns the last status.
  cl_int wait() const;
  // Why its status is negative.
  std::string reason() const;
  void refuse_if_failed() const;
  cl_ulong time(cl_profiling_info name) const;

  // For a command's event, just before its job is made.
  void note_submission();
  // Before any other thread knows the event.
  void settle_alone(Turn turn);
  // Returns false if it was settled already.
  bool settle(Turn turn, cl_int outcome = CL_COMPLETE);

  // Has `queue` look at its held commands when this is settled. Needs the context's graph lock.
  void add_dependent(Queue& queue);
  void add_callback(cl_int awaited, Callback function, void* data);

 private:
  struct Request {
    cl_int awaited;
    Callback function;
    void* data;
  };

  void schedule(const Request& request);

  const Ref<Context> context_;
  const Ref<Queue> queue_;
  const cl_command_type type_;
  cl_ulong queued_at_ = 0;
  cl_ulong submitted_at_ = 0;

  std::atomic<int> is_settled_ = false;  // as wide as a futex
  Turn turn_;
  cl_int outcome_ = CL_COMPLETE;

  // Guarded by the context's graph lock.
  std::vector<Ref<Queue>> dependents_;
  std::vector<Request> requests_;
};

}  // namespace lull::icd
