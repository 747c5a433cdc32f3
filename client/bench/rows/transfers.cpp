// Rows 6 and 7, and the same through lull's OpenCL driver: one copy at a time between host and device.
#include <algorithm>

#include "client/bench/rows/rows.hpp"
#include "client/bench/sides.hpp"
#include "client/bench/words.hpp"

namespace lull::bench {
namespace {

enum class HostMemory { pinned, pageable };
enum class Entrance { library, drop_in };

// A host array and a buffer of its size. Each of the calls waits.
struct Route {
  std::span<Word> host;
  std::function<void()> up, down;
  std::function<void()> add_one_on_device;
};

// `pageable` is empty if the host array is to be pinned.
Route route(const LullSide& side, std::size_t words, std::span<Word> pageable) {
  const auto buffer = side.client.buffer<Word>(words);
  const auto add_one = [=, kernel = side.program.kernel("add_value")] {
    kernel(shape_of(grid_over(words)), buffer, Word(1));
  };
  if (!pageable.empty())
    return {pageable, [=] { buffer.write(pageable); }, [=] { buffer.read(pageable); }, add_one};
  const auto array = side.client.host_array<Word>(words);
  return {{array.data(), words},
          [=, &side] { side.queue.copy(array, buffer).wait(); },
          [=, &side] { side.queue.copy(buffer, array).wait(); },
          add_one};
}

Route route(const DirectSide& side, std::size_t words, std::span<Word> pageable) {
  direct::Driver& driver = *side.driver;
  const direct::Slice buffer = driver.allocate(words * sizeof(Word));
  Word* host = pageable.empty() ? static_cast<Word*>(driver.allocate_pinned(buffer.bytes)) : pageable.data();
  const direct::Function add_value = side.function("add_value");
  return {{host, words},
          [=, &side, &driver] { driver.write(side.stream, host, buffer); },
          [=, &side, &driver] { driver.read(side.stream, buffer, host); },
          [=, &side, &driver] {
            driver.launch(side.stream, add_value, grid_over(words), {buffer, Word(1)});
            side.finish();
          }};
}

// `spoil` undoes the work of the warm-up, so that the check is of the timed copies.
template <class Side>
Throughput measure_copies(const Side& side, std::size_t bytes, const std::function<void()>& copy,
                          const std::function<void()>& spoil) {
  const Seconds time = side.setup.case_time / 2;
  const auto repeat = [&](std::size_t most) {
    const auto start = Clock::now();
    std::size_t count = 0;
    for (; count == 0 || (count < most && since(start) < time); ++count) copy();
    return count;
  };
  repeat(warm_up_jobs);
  spoil();
  const Meter meter(side.servers);
  const std::size_t count = repeat(SIZE_MAX);
  return {double(count * bytes), meter.read()};
}

using UpAndDown = std::array<Throughput, 2>;

template <class Side>
UpAndDown measure_both_directions(const Side& side, std::size_t mebibytes, HostMemory memory) {
  const std::size_t words = words_in_mebibytes(mebibytes);
  std::vector<Word> pageable(memory == HostMemory::pageable ? words : 0);
  const Route way = route(side, words, pageable);
  const std::size_t bytes = way.host.size_bytes();

  way.add_one_on_device();  // a buffer of lull's gets its device from its first kernel
  const Throughput up = measure_copies(side, bytes, way.up, [&] { fill_with_pattern(way.host); });
  way.add_one_on_device();
  const Throughput down = measure_copies(side, bytes, way.down, [&] { std::ranges::fill(way.host, 0); });
  verify(holds_pattern(way.host, 1, 1), "the bytes that came back differ");
  return {up, down};
}

struct Best {
  double rate = 0;
  double bytes_per_cpu_second = 0;
};
using Judge = std::vector<Target> (*)(const Throughput& ours, Best theirs);

// Spinning gives CUDA its best rate and blocking its least CPU, so each figure is held against the better.
template <std::size_t count>
Findings compare(const Setup& setup, Entrance entrance, const std::array<std::size_t, count>& sizes,
                 HostMemory memory, Judge judge) {
  const auto measure = [&](const auto& side) {
    return for_each_case(sizes,
                         [&](std::size_t size) { return measure_both_directions(side, size, memory); });
  };
  const auto ours = entrance == Entrance::library ? on_lull(setup, {}, measure) : on_drop_in(setup, measure);
  std::map<std::string, std::array<UpAndDown, count>> baselines;
  for (const direct::Waiting waiting : {direct::Waiting::blocking, direct::Waiting::spin})
    if (const std::string name = name_of(setup, waiting); !baselines.contains(name))
      baselines[name] = on_driver(setup, waiting, measure);

  Findings findings;
  for (std::size_t i = 0; i < count; ++i)
    for (const std::size_t direction : {0, 1}) {
      CaseResult result{std::to_string(sizes[i]) + (direction == 0 ? " MiB up" : " MiB down"),
                        {byte_figures("lull", ours[i][direction])}};
      Best best;
      for (const auto& [name, baseline] : baselines) {
        const Throughput& theirs = baseline[i][direction];
        result.sides.push_back(byte_figures(name, theirs));
        best = {std::max(best.rate, theirs.rate()),
                std::max(best.bytes_per_cpu_second, theirs.work_per_cpu_second())};
      }
      result.targets = judge(ours[i][direction], best);
      findings.cases.push_back(result);
    }
  return findings;
}

}  // namespace

Findings measure_pinned_transfers(const Setup& setup) {
  const Judge judge = [](const Throughput& ours, Best theirs) -> std::vector<Target> {
    return {{"rate", ours.rate() / theirs.rate, "x", at_least, 0.95},
            {"cpu", ours.usage.cpu_percent(), "%", at_most, 3}};
  };
  return compare<2>(setup, Entrance::library, {37, 256}, HostMemory::pinned, judge);
}

Findings measure_pageable_transfers(const Setup& setup) {
  const Judge judge = [](const Throughput& ours, Best theirs) -> std::vector<Target> {
    return {{"rate", ours.rate() / theirs.rate, "x", at_least, 1.5},
            {"cpu/byte", theirs.bytes_per_cpu_second / ours.work_per_cpu_second(), "x", at_most, 1}};
  };
  return compare<4>(setup, Entrance::library, {1, 16, 37, 256}, HostMemory::pageable, judge);
}

Findings measure_drop_in_transfers(const Setup& setup) {
  const Judge no_targets = [](const Throughput&, Best) { return std::vector<Target>(); };
  return compare<3>(setup, Entrance::drop_in, {1, 37, 256}, HostMemory::pageable, no_targets);
}

}  // namespace lull::bench
