#pragma once

#include <sys/types.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/bench/clock.hpp"

namespace lull::bench {

// The processes that work for a client. Under MPS, its server counts as the worker.
struct Servers {
  std::vector<pid_t> workers;
  std::vector<pid_t> supervisors;
};

// CPU time of all threads, the drivers' included, and the time that passed meanwhile.
struct Usage {
  Seconds elapsed{};
  Seconds client{};
  Seconds worker{};
  Seconds supervisor{};
  bool served = false;  // other processes worked for the client

  Seconds cpu() const { return client + worker + supervisor; }
  double percent(Seconds part) const { return 100 * part / elapsed; }
  double cpu_percent() const { return percent(cpu()); }
};

// Measures this process and its servers, from its construction on.
class Meter {
 public:
  explicit Meter(Servers servers);
  Usage read() const;

 private:
  Usage cpu_so_far() const;

  Servers servers_;
  Usage before_ = cpu_so_far();
  Clock::time_point start_ = Clock::now();
};

// An amount of work, in jobs or bytes, and what it took.
struct Throughput {
  double work = 0;
  Usage usage;

  double rate() const { return work / usage.elapsed.count(); }
  double work_per_cpu_second() const { return work / usage.cpu().count(); }
};

// For each case, the whole of what clients did at the same time. Each has measured the same servers.
template <std::size_t cases>
std::array<Throughput, cases> sum_of_clients(const std::vector<std::array<Throughput, cases>>& clients) {
  std::array<Throughput, cases> sums = clients.at(0);
  for (const auto& client : std::span(clients).subspan(1))
    for (std::size_t i = 0; i < cases; ++i) {
      sums[i].work += client[i].work;
      sums[i].usage.client += client[i].usage.client;
      for (const auto shared : {&Usage::elapsed, &Usage::worker, &Usage::supervisor})
        sums[i].usage.*shared = std::max(sums[i].usage.*shared, client[i].usage.*shared);
    }
  return sums;
}

struct Spread {
  Seconds p50, p90, p99, worst;
};
Spread spread_of(std::vector<Seconds> samples);

// Pages that two of them share count twice.
double resident_bytes(const std::vector<pid_t>& processes);

// How often the threads of these processes have been switched out, the calling thread excepted.
std::uint64_t wake_ups_so_far(const std::vector<pid_t>& processes);

}  // namespace lull::bench
