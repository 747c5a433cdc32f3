// Row 4: what lull costs while nothing is asked of it.
#include <unistd.h>

#include <csignal>
#include <thread>

#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"

namespace lull::bench {
namespace {

// For the work that follows from the last request to end.
constexpr Seconds settling = 150ms;

struct Rest {
  Usage usage;
  double wake_ups;
};

Rest watch(const Servers& servers, Seconds time) {
  std::vector<pid_t> processes = servers.workers;
  processes.insert(processes.end(), {servers.supervisors.front(), ::getpid()});
  std::this_thread::sleep_for(settling);
  const std::uint64_t before = wake_ups_so_far(processes);
  const Meter meter(servers);
  std::this_thread::sleep_for(time);
  const Usage usage = meter.read();
  return {usage, double(wake_ups_so_far(processes)) - double(before)};
}

struct Stages {
  Rest connected, warm, empty;
};

Stages watch_all_stages(const Setup& setup, Seconds time) {
  Stages stages{};
  Servers servers;
  {
    const LullSide side(setup);
    const HoldJobs warmed_up(side, {100us}, 0);
    warmed_up.checked_durations();
    servers = side.servers;
    stages.connected = watch(servers, time);
  }
  stages.warm = watch(servers, time);

  // Asking the daemon would wake it.
  for (const pid_t worker : std::exchange(servers.workers, {}))
    while (::kill(worker, 0) == 0) std::this_thread::sleep_for(10ms);
  stages.empty = watch(servers, 2 * time);
  verify(daemon_status().workers.empty(), "a worker started while nothing was asked");
  return stages;
}

}  // namespace

Findings measure_idle(const Setup& setup) {
  const Seconds time = 2 * setup.case_time;
  const PrivateDaemon daemon(setup, std::chrono::ceil<std::chrono::seconds>(settling + time + 200ms));
  const Stages stages = in_child(setup.patience, [&] { return watch_all_stages(setup, time); });

  const auto result = [](const std::string& name, const Rest& rest, const Target& target) {
    const Quantity wake_ups("wake_ups_per_s", rest.wake_ups / rest.usage.elapsed.count());
    return CaseResult{name, {{"lull", {wake_ups, cpu_percent(rest.usage)}}}, {target}};
  };
  const auto little_cpu = [](const Rest& rest) {
    return Target{"cpu", rest.usage.cpu_percent(), "%", at_most, 0.2};
  };
  return {{result("client connected", stages.connected, little_cpu(stages.connected)),
           result("worker kept warm", stages.warm, little_cpu(stages.warm)),
           result("worker gone", stages.empty, {"wake-ups", stages.empty.wake_ups, "", at_most, 0})}};
}

}  // namespace lull::bench
