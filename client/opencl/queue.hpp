#pragma once

#include <list>
#include <optional>

#include "client/opencl/claims.hpp"
#include "client/opencl/event.hpp"

namespace lull::icd {

// The last three parameters of most clEnqueue calls.
struct Events {
  cl_uint count = 0;
  const cl_event* awaited = nullptr;
  cl_event* result = nullptr;
};

struct Command {
  cl_command_type type;
  Events events;
  std::span<const Access> accesses;
  bool is_blocking = false;
};

struct QueueSettings {
  cl_command_queue_properties flags = 0;
  std::optional<Wait> wait;
  cl_uint priority = 0;
  std::vector<cl_queue_properties> properties;
};

// The real driver would have refused that command's own call, which has long returned. So whichever call on
// its queue comes next passes on what `Queue::take_failure` gave.
void refuse_for_earlier(cl_int failure);

// A command whose job can be made at once goes from the calling thread to the worker, with no lock here. One
// that waits for the program, for another worker or for work on the host is held, and a background thread
// issues it later. So no job in a worker ever waits for its client.
class Queue : public Object<Queue, _cl_command_queue, Kind::queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  Queue(Context& context, std::size_t device, QueueSettings settings);
  ~Queue();

  Context& context() const { return *context_; }
  std::size_t device_index() const { return device_; }
  Device& device() const { return *context_->devices()[device_]; }
  const QueueSettings& settings() const { return settings_; }
  Wait wait_policy() const { return wait_; }
  bool is_profiled() const { return settings_.flags & CL_QUEUE_PROFILING_ENABLE; }
  remote::Queue& stream() const { return *stream_; }

  // `work` may be kept, and the command's memory objects are then kept with it.
  template <class Function>
  void enqueue(const Command& command, Function work) {
    if (!try_issue(command, std::ref(work))) hold_back(command, std::move(work));
  }
  // A command with no work of its own.
  void enqueue(const Command& command);

  // The two halves of `enqueue`, for work that is costly to keep.
  bool try_issue(const Command& command, const Work& work);
  void hold_back(const Command& command, Work work);

  // The code of a command that could not start since the last call, other than for its wait list; or
  // CL_SUCCESS.
  cl_int take_failure();

  // Starts issuing the held commands that are ready. Needs the context's graph lock.
  void look_at_held();

 private:
  struct Held {
    Ref<Event> event;
    std::vector<Ref<Event>> awaited;
    std::vector<Access> accesses;
    std::vector<Ref<Memory>> memories;
    Work work;
    bool follows_all;
    bool leads_all;
  };

  void check(const Events& events) const;
  // Whether it waits for all earlier commands, and whether all later ones wait for it.
  bool follows_all(const Command& command) const;
  bool leads_all(const Command& command) const;
  bool is_on_same_worker(const Event& event) const;
  // Waits for the job or event of a blocking command.
  template <class Awaitable>
  void conclude(const Command& command, const Awaitable& end);

  bool is_ready(const Held& command) const;
  std::list<Held>::iterator first_ready();
  void issue_ready();
  void issue(Held& command);

  const Ref<Context> context_;
  const std::size_t device_;
  const QueueSettings settings_;
  const Wait wait_;
  const std::shared_ptr<remote::Queue> stream_;
  std::atomic<cl_int> held_failure_ = CL_SUCCESS;

  // These change under the context's graph lock. A command stays held until its job has been made.
  std::list<Held> held_;
  std::atomic<std::size_t> held_count_ = 0;
  std::atomic<std::size_t> held_leaders_ = 0;
  bool is_issuing_ = false;
};

}  // namespace lull::icd
