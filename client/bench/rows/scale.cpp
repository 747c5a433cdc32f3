// How memory grows with the count of jobs, and what a client, a queue or a buffer costs when there are ten
// times as many. lull is its own baseline here.
#include <unistd.h>

#include "client/bench/rows/rows.hpp"
#include "client/bench/tiny_jobs.hpp"
#include "proto/fail.hpp"

namespace lull::bench {
namespace {

// A ratio of 1 is growth in step with the count. The rest allows for noise and for caches.
constexpr double most_per_item = 1.5;
constexpr double most_memory_growth = 1.1;

struct Resident {
  double client = 0;
  double worker = 0;

  static Resident of(const LullSide& side) {
    return {resident_bytes({::getpid()}), resident_bytes(side.servers.workers)};
  }
};

// A milestone is a count of jobs or, on a slower device, a time in units of `--seconds`.
struct Milestone {
  std::size_t jobs;
  double case_times;
};
constexpr std::array<Milestone, 3> milestones{{{1'000'000, 10}, {10'000'000, 30}, {100'000'000, 100}}};

struct Reading {
  std::size_t jobs = 0;
  Resident resident;
};

auto read_at_milestones(const LullSide& side, TinyWork work) {
  std::array<Reading, milestones.size()> readings;
  std::size_t next = 0;
  submit_while(side, work, [&, began = Clock::now()](std::size_t jobs) {
    const bool is_due =
        jobs >= milestones[next].jobs || since(began) >= side.setup.case_time * milestones[next].case_times;
    // A CPU device's array turns resident during the first pass over it.
    if (is_due && jobs > TinyWork::slices) readings[next++] = {jobs, Resident::of(side)};
    return next < milestones.size();
  });
  return readings;
}

void add_long_run(const Setup& setup, TinyWork work, Findings& findings) {
  const PrivateDaemon daemon(setup);
  const auto readings = in_child(setup.patience + setup.case_time * milestones.back().case_times,
                                 [&] { return read_at_milestones(LullSide(setup), work); });
  const char* kind = work.is_dependent() ? "dependent" : "independent";
  for (const Reading& reading : readings) {
    const Quantity resident("resident_MiB", {{"client", reading.resident.client / (1 << 20)},
                                             {"worker", reading.resident.worker / (1 << 20)}});
    findings.cases.push_back(
        {fmt::format("{:.3g}M {} jobs", double(reading.jobs) / 1e6, kind), {{"lull", {resident}}}});
  }
  const Resident& first = readings.front().resident;
  const Resident& last = readings.back().resident;
  findings.cases.back().targets = {{"client", last.client / first.client, "x", at_most, most_memory_growth},
                                   {"worker", last.worker / first.worker, "x", at_most, most_memory_growth}};
  if (readings.back().jobs < milestones.back().jobs)
    findings.notes.push_back(fmt::format("Time ran out before 100M {} jobs; --seconds allows more.", kind));
}

enum class Thing { clients, queues, buffers };
constexpr std::array thing_names{"clients", "queues", "buffers"};

// Has one thing of its own, and shares those that such a thing belongs to. All live in one process, so that
// the figures are lull's and not the scheduler's.
class Item {
 public:
  Item(const LullSide& side, const Kernel& kernel, Thing thing, std::size_t index)
      : kernel_(kernel), queue_(side.queue) {
    Client client = side.client;
    if (thing == Thing::clients) {
      client = connect({.device = side.setup.chosen.id, .group = group});
      kernel_ = client.compile_file(side.setup.source).kernel(kernel.signature().name);
    }
    if (thing != Thing::buffers) queue_ = client.queue();
    words_ = client.buffer<Word>(1 + pattern(index) % 512);
  }

  void submit() {
    queue_.submit(kernel_, grid(1, 1), words_, Word(1));
    ++jobs_;
  }
  void wait() const { queue_.wait(); }
  void check() const { verify(words_.slice(0, 1).to_vector()[0] == jobs_, "a job left no trace"); }

  static constexpr const char* group = "scale";

 private:
  Kernel kernel_;
  Queue queue_;
  Buffer<Word> words_;
  Word jobs_ = 0;
};

// For one item or one job. The CPU time is of all processes, and says more on a busy machine.
struct Cost {
  Cost() = default;
  Cost(const Meter& meter, std::size_t count) {
    const Usage usage = meter.read();
    time = usage.elapsed / double(count);
    cpu = usage.cpu() / double(count);
  }

  Seconds time = Seconds::max();
  Seconds cpu = Seconds::max();
};

// To make an item and run its first job; a job while all have one; a job while all others are idle; to drop
// it.
constexpr std::array phase_names{"make", "job", "lone_job", "drop"};

struct Costs {
  std::array<Cost, phase_names.size()> phases;
  double bytes;
};

void run_one_job_each(std::span<Item> items) {
  for (Item& item : items) item.submit();
  for (const Item& item : items) item.wait();
}

// The least of a few spells, since another process may disturb one.
Cost cost_of_a_job(const LullSide& side, std::span<Item> items) {
  constexpr int spells = 8;
  Cost least;
  for (int spell = 0; spell < spells; ++spell) {
    const Meter meter(side.servers);
    const auto began = Clock::now();
    std::size_t jobs = 0;
    for (; jobs == 0 || since(began) < side.setup.case_time / 4; jobs += items.size())
      run_one_job_each(items);
    const Cost cost(meter, jobs);
    least.time = std::min(least.time, cost.time);
    least.cpu = std::min(least.cpu, cost.cpu);
  }
  return least;
}

Costs measure_items(const LullSide& side, Thing thing, std::size_t count) {
  const Kernel kernel = side.program.kernel("add_value");
  // What only the first jobs cost is left out.
  Item forerunner(side, kernel, thing, 0);
  cost_of_a_job(side, {&forerunner, 1});

  const Resident before = Resident::of(side);
  std::vector<Item> items;
  items.reserve(count);
  const Meter making(side.servers);
  while (items.size() < count) items.emplace_back(side, kernel, thing, items.size());
  run_one_job_each(items);
  const Cost make(making, count);
  const Resident after = Resident::of(side);
  const double bytes = std::max(after.client + after.worker - before.client - before.worker, 1.0);

  const Cost job = cost_of_a_job(side, items);
  const Cost lone_job = cost_of_a_job(side, std::span(items).first(1));
  for (const Item& item : items) item.check();

  const Meter dropping(side.servers);
  items.clear();
  return {{make, job, lone_job, Cost(dropping, count)}, bytes / double(count)};
}

Figures figures_of(const Costs& costs) {
  const auto in_each_phase = [&](const char* name, Seconds Cost::*figure) {
    std::vector<Quantity::Part> parts;
    for (std::size_t i = 0; i < phase_names.size(); ++i)
      parts.push_back({phase_names[i], in_us(costs.phases[i].*figure)});
    return Quantity(name, parts);
  };
  return {"lull",
          {in_each_phase("each_us", &Cost::time), in_each_phase("cpu_us", &Cost::cpu),
           Quantity("each_KiB", costs.bytes / 1024)}};
}

std::vector<Target> compare(const Costs& many, const Costs& usual) {
  std::vector<Target> targets;
  for (std::size_t i = 0; i < phase_names.size(); ++i)
    targets.push_back(
        {phase_names[i], many.phases[i].time / usual.phases[i].time, "x", at_most, most_per_item});
  targets.push_back({"memory", many.bytes / usual.bytes, "x", at_most, most_per_item});
  return targets;
}

// The first count is the usual one.
void add_growth(const Setup& setup, Thing thing, std::initializer_list<std::size_t> counts,
                Findings& findings) {
  std::optional<Costs> usual;
  for (const std::size_t count : counts) {
    const Costs costs = on_lull(setup, {.group = Item::group},
                                [&](const LullSide& side) { return measure_items(side, thing, count); });
    findings.cases.push_back({fmt::format("{} {}", count, thing_names[int(thing)]), {figures_of(costs)}});
    if (usual) findings.cases.back().targets = compare(costs, *usual);
    if (!usual) usual = costs;
  }
}

}  // namespace

Findings measure_scale(const Setup& setup) {
  Findings findings;
  add_long_run(setup, {TinyWork::Kind::sums, {1, 32}}, findings);
  add_long_run(setup, {TinyWork::Kind::chain, {1, 32}}, findings);
  add_growth(setup, Thing::clients, {16, 160}, findings);
  add_growth(setup, Thing::queues, {8, 80}, findings);
  add_growth(setup, Thing::buffers, {1000, 10'000, 100'000}, findings);
  return findings;
}

}  // namespace lull::bench
