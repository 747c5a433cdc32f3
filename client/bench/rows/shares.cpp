// Row 18 and the weights: how much of the device's time clients get, by their kernels' own clocks.
#include <fmt/core.h>

#include <cmath>
#include <list>
#include <numeric>

#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"
#include "proto/terms.hpp"

namespace lull::bench {
namespace {

// A queue full of `hold` kernels.
class Flood {
 public:
  Flood(const LullSide& side, Seconds each, Seconds all)
      : side_(side),
        count_(Hold{each}.jobs_in(all) + 1),
        record_(side.client.buffer<std::uint64_t>(count_ + 2)),
        ticks_(std::uint64_t(each.count() * side.setup.ticks_per_second)) {
    side.queue.submit(hold_, grid(1, 1), record_, std::uint64_t(0), 0U).wait();
  }

  void submit() {
    while (jobs.size() < count_) jobs.push_back(side_.queue.submit(hold_, grid(1, 1), record_, ticks_, 0U));
  }
  std::ptrdiff_t done() const { return std::ranges::find(jobs, false, &Job::done) - jobs.begin(); }

  std::vector<Seconds> checked_durations() const {
    const std::vector<std::uint64_t> record = record_.to_vector();
    verify(record[0] == count_ + 1, "a kernel did not run once");
    std::vector<Seconds> durations;
    for (const std::uint64_t held : std::span(record).subspan(2))
      durations.emplace_back(double(held) / side_.setup.ticks_per_second);
    return durations;
  }

  std::vector<Job> jobs;

 private:
  const LullSide& side_;
  const Kernel hold_ = side_.program.kernel("hold");
  const std::size_t count_;
  const Buffer<std::uint64_t> record_;
  const std::uint64_t ticks_;
};

struct DutyCycle {
  double least = 100, most = 0;  // percent
  Usage usage;
};

DutyCycle watch_duty_cycle(const LullSide& side, double limit, Seconds kernel, Seconds window) {
  Flood flood(side, kernel, 1.15 * limit * window);
  const Meter meter(side.servers);
  const auto start = Clock::now();
  flood.submit();
  std::vector<Seconds> ends;
  for (Job& job : flood.jobs) {
    job.wait();
    ends.push_back(since(start));
  }
  DutyCycle cycle{.usage = meter.read()};

  const std::vector<Seconds> durations = flood.checked_durations();
  for (Seconds from{}; from == 0s || from + window <= ends.back(); from += window / 400) {
    Seconds busy{};
    for (std::size_t job = 0; job < ends.size(); ++job)
      busy += std::max(std::min(ends[job], from + window) - std::max(ends[job] - durations[job], from),
                       Seconds());
    cycle.least = std::min(cycle.least, 100 * (busy / window));
    cycle.most = std::max(cycle.most, 100 * (busy / window));
  }
  return cycle;
}

constexpr std::array priorities{Priority::low, Priority::normal, Priority::high};

// While all three have work.
std::array<double, 3> watch_shares(const Setup& setup, const std::string& group, Seconds time) {
  std::list<LullSide> sides;
  std::vector<Flood> floods;
  floods.reserve(priorities.size());
  for (const Priority priority : priorities)
    floods.emplace_back(sides.emplace_back(setup, ConnectOptions{.group = group, .priority = priority}), 1ms,
                        priority == Priority::high ? time : 0.75 * time);
  for (Flood& flood : floods) flood.submit();
  const auto progress_at = [&](Job& job) {
    job.wait();
    return std::array{floods[0].done(), floods[1].done(), floods[2].done()};
  };
  std::vector<Job>& fastest = floods.back().jobs;
  const auto first = progress_at(fastest[fastest.size() / 10]);
  const auto last = progress_at(fastest.back());

  std::array<double, 3> seconds{};
  for (std::size_t index = 0; index < floods.size(); ++index) {
    const std::vector<Seconds> durations = floods[index].checked_durations();
    seconds[index] =
        std::accumulate(durations.begin() + first[index], durations.begin() + last[index], Seconds()).count();
  }
  return seconds;
}

}  // namespace

Findings measure_limits(const Setup& setup) {
  constexpr std::array<std::pair<double, Seconds>, 3> cases{{{0.1, 20ms}, {0.5, 200us}, {0.9, 5ms}}};
  const Seconds window = 10 * setup.case_time;
  const PrivateDaemon daemon(setup);
  Findings findings;
  for (const auto& each : cases) {
    const DutyCycle cycle = in_child(setup.patience, [&] {
      return watch_duty_cycle(LullSide(setup, {.limit = each.first}), each.first, each.second, window);
    });
    const double wanted = 100 * each.first;
    findings.cases.push_back(
        {fmt::format("{:g}%, {}", wanted, Hold{each.second}.name()),
         {{"lull",
           {{"busy_percent", {{"least", cycle.least}, {"most", cycle.most}}}, cpu_percent(cycle.usage)}}},
         {{"off by", std::max(wanted - cycle.least, cycle.most - wanted), "points", at_most, 2}}});
  }
  findings.notes.push_back(fmt::format("Over any {:g} s.", window.count()));
  return findings;
}

Findings measure_weights(const Setup& setup) {
  const PrivateDaemon daemon(setup);
  Findings findings;
  for (const std::string group : {"bench", ""}) {
    const auto seconds =
        in_child(setup.patience, [&] { return watch_shares(setup, group, 7 * setup.case_time); });
    const double all = std::max(std::accumulate(seconds.begin(), seconds.end(), 0.0), 1e-9);
    Quantity shares("share_percent", std::vector<Quantity::Part>());
    double worst = 0;
    for (std::size_t index = 0; index < seconds.size(); ++index) {
      shares.parts.push_back({std::string(name_of(priorities[index])), 100 * seconds[index] / all});
      worst = std::max(worst, std::abs(seconds[index] / all * 7 / (1 << index) - 1));
    }
    findings.cases.push_back({group.empty() ? "three workers" : "one group",
                              {{"lull", {shares}}},
                              {{"off by", 100 * worst, "%", at_most, 5}}});
  }
  return findings;
}

}  // namespace lull::bench
