#include "tests/recovery/survivor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "proto/fail.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

// Whether all its threads are in this state, or gone.
bool is_in_state(pid_t process, std::string_view state) {
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone), end;
       thread != end; thread.increment(gone)) {
    std::string status;
    std::getline(std::ifstream(thread->path() / "stat"), status);
    if (!status.empty() && status.find(fmt::format(") {} ", state)) == status.npos) return false;
  }
  return true;
}

void await(const std::function<bool()>& condition, std::string_view what) {
  if (!eventually(condition)) fail(ErrorCode::internal, "{} did not happen", what);
}

}  // namespace

bool has_ended(pid_t process) { return is_in_state(process, "Z"); }

Survivor::Survivor(Client client, const Program& program, std::string name)
    : client(std::move(client)),
      name_(std::move(name)),
      advance_(program.kernel("advance")),
      combine_(program.kernel("combine")),
      tally_(program.kernel("tally")),
      dwell_(program.kernel("dwell")),
      crash_(program.kernel("crash")) {}

// With one size of block, since PoCL compiles for each.
Job Survivor::advance(const Queue& queue, const Memory& values, unsigned salt, unsigned long turns) const {
  return queue.submit(advance_, grid((values.size() + 63) / 64, 64), values, salt, values.size(), turns);
}

Job Survivor::combine(const Queue& queue, const Memory& from, const Memory& to, unsigned long turns) const {
  return queue.submit(combine_, grid((to.size() + 63) / 64, 64), from, to, to.size(), turns);
}

Job Survivor::tally(const Queue& queue, const Memory& ledger, unsigned job, unsigned long turns) const {
  return queue.submit(tally_, grid(1, 1), ledger, job, turns);
}

Job Survivor::crash(const Queue& queue, const Memory& values) const {
  return queue.submit(crash_, grid(1, 1), values);
}

Queue Survivor::ready_queue() const {
  Queue queue = client.queue();
  combine(queue, client.host_array<unsigned>(1), client.host_array<unsigned>(1)).wait();
  return queue;
}

std::uint64_t Survivor::launches() const {
  const pid_t ours = worker();
  const Status status = daemon_status();
  return std::ranges::find(status.workers, ours, &Status::Worker::pid)->counts.launches;
}

Job Survivor::launched(const std::function<Job()>& submit) const {
  const std::uint64_t before = launches();
  Job job = submit();
  await([&] { return launches() > before; }, "a launch");
  return job;
}

Job Survivor::block(const Queue& queue, const Memory& values, unsigned long turns) const {
  // More than the worker keeps on the device of a kernel that it has never seen end.
  constexpr int jobs = 20;
  const auto dwell = [&] { return queue.submit(dwell_, grid(1, 1), values, turns); };
  Job first = launched(dwell);
  for (int job = 0; job < jobs; ++job) dwell();
  return first;
}

pid_t Survivor::worker() const { return worker_of(name_); }

void Survivor::kill_worker() const {
  const pid_t doomed = worker();
  ::kill(doomed, SIGKILL);
  await([&] { return has_ended(doomed); }, "a worker's end");
}

void Survivor::stop_worker() const {
  const pid_t stopped = worker();
  ::kill(stopped, SIGSTOP);
  await([&] { return is_in_state(stopped, "T"); }, "a worker's stop");
}

}  // namespace lull::test
