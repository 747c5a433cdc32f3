#include "client/bench/meter.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "proto/fail.hpp"
#include "proto/files.hpp"

namespace lull::bench {
namespace {

Seconds cpu_time(const std::vector<pid_t>& processes) {
  Seconds sum{};
  for (const pid_t pid : processes) {
    clockid_t clock{};
    timespec time{};
    if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &time) != 0)
      fail(ErrorCode::internal, "process {} ended while its CPU time was measured", pid);
    sum += std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  return sum;
}

}  // namespace

Meter::Meter(Servers servers) : servers_(std::move(servers)) {}

Usage Meter::cpu_so_far() const {
  return {.client = cpu_time({::getpid()}),
          .worker = cpu_time(servers_.workers),
          .supervisor = cpu_time(servers_.supervisors)};
}

Usage Meter::read() const {
  const Seconds elapsed = since(start_);
  const Usage now = cpu_so_far();
  return {elapsed, now.client - before_.client, now.worker - before_.worker,
          now.supervisor - before_.supervisor, !servers_.supervisors.empty() || !servers_.workers.empty()};
}

Spread spread_of(std::vector<Seconds> samples) {
  std::ranges::sort(samples);
  const auto percentile = [&](std::size_t rank) { return samples.at(samples.size() * rank / 100); };
  return {percentile(50), percentile(90), percentile(99), samples.back()};
}

double resident_bytes(const std::vector<pid_t>& processes) {
  double pages = 0;
  for (const pid_t pid : processes) {
    const std::string sizes = read_file(fmt::format("/proc/{}/statm", pid), 4096);
    pages += std::stod(sizes.substr(sizes.find(' ')));
  }
  return pages * double(::getpagesize());
}

std::uint64_t wake_ups_so_far(const std::vector<pid_t>& processes) {
  constexpr std::string_view label = "voluntary_ctxt_switches:";  // "nonvoluntary" ends the same way
  std::uint64_t sum = 0;
  for (const pid_t pid : processes)
    for (const auto& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", pid))) {
      if (thread.path().filename() == std::to_string(::gettid())) continue;
      const std::string status = read_file(thread.path() / "status", 1 << 20);
      for (auto at = status.find(label); at != std::string::npos; at = status.find(label, at + 1))
        sum += std::stoull(status.substr(at + label.size()));
    }
  return sum;
}

}  // namespace lull::bench
