#pragma once

#include "client/opencl/remote/connection.hpp"
#include "client/opencl/remote/queue.hpp"
#include "proto/opencl_records.hpp"

namespace lull::remote {

// A queue's end of its track: turns records into jobs.
class Stream {
 public:
  Stream(const Device& device, const QueueOptions& options);
  Stream(const Stream&) = delete;
  ~Stream();

  Connection& connection() const { return *connection_; }

  cl_int take_failure();

  // Nothing else enters the queue while one of these is held, and the calls below need it.
  using Turn = std::unique_lock<std::mutex>;
  Turn take_turn();
  // Blocks until all jobs so far have ended, and keeps other threads waiting only if they add to those.
  Turn take_turn_when_idle();

  bool is_idle();
  Job submit(const RecordHeader& record, Epilogue epilogue = {});
  void after(const Job& job);
  // A job with no record, for what the client has done by itself since `start`.
  Job mark(cl_ulong start, Epilogue epilogue = {});
  // 0 unless the queue is profiled.
  cl_ulong stamp() const { return track_.lane.kind().is_timed ? now() : 0; }

 private:
  void make_room(std::size_t bytes);
  void append(const RecordHeader& record, Epilogue epilogue);
  Job job(std::uint64_t first, std::uint64_t last, Epilogue& epilogue, cl_ulong start) const;

  const std::shared_ptr<Connection> connection_;
  Track& track_;
  std::mutex mutex_;
};

}  // namespace lull::remote
