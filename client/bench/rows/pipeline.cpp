// Row 8: a stream of jobs on host arrays, against nothing but copies of the same bytes in both directions.
#include <algorithm>

#include "client/bench/rows/rows.hpp"
#include "client/bench/sides.hpp"
#include "client/bench/words.hpp"

namespace lull::bench {
namespace {

// A job's result array goes up and comes back. With a constant array beside it, twice as much goes up as
// down.
struct Stream {
  std::size_t mebibytes;
  bool has_input;

  static constexpr std::size_t pool_words = words_in_mebibytes(256);
  std::size_t job_words() const { return words_in_mebibytes(mebibytes); }
  // A pass has one job for each slice of the pool.
  std::size_t pass_words() const { return pool_words / job_words() * job_words(); }
  std::size_t pass_bytes_moved() const { return pass_words() * sizeof(Word) * (has_input ? 3 : 2); }
};
constexpr std::array streams{Stream{1, false},  Stream{8, false}, Stream{37, false},
                             Stream{64, false}, Stream{8, true},  Stream{37, true}};

// Keeps two passes in flight. Both calls take which of the two it is.
struct Passes {
  std::function<void(std::size_t)> submit, wait;
  Word submitted = 0;

  void run_for(Seconds time) {
    const auto start = Clock::now();
    do {
      submit(submitted++ % 2);
      wait(submitted % 2);
    } while (since(start) < time);
    wait((submitted + 1) % 2);
  }

  Throughput measure(const Setup& setup, const Servers& servers, Stream stream) {
    run_for(setup.case_time / 6);
    const Word before = submitted;
    const Meter meter(servers);
    run_for(setup.case_time / 2);
    return {double((submitted - before) * stream.pass_bytes_moved()), meter.read()};
  }
};

auto measure_jobs(const LullSide& side) {
  const auto inputs = side.client.host_array<Word>(Stream::pool_words);
  const auto results = side.client.host_array<Word>(Stream::pool_words);
  const Kernel add_value = side.program.kernel("add_value");
  const Kernel add_array = side.program.kernel("add_array");
  fill_with_pattern(inputs);

  return for_each_case(streams, [&](Stream stream) {
    const std::size_t words = stream.job_words();
    const Shape shape = shape_of(grid_over(words));
    std::array<Job, 2> last_of_pass;
    const auto submit = [&](std::size_t pass) {
      for (std::size_t first = 0; first < stream.pass_words(); first += words)
        last_of_pass[pass] =
            stream.has_input
                ? side.queue.submit(add_array, shape, inputs.slice(first, words), results.slice(first, words))
                : side.queue.submit(add_value, shape, results.slice(first, words), Word(1));
    };
    Passes passes{submit, [&](std::size_t pass) { last_of_pass[pass].wait(); }};

    const std::span<Word> used(results.data(), stream.pass_words());
    fill_with_pattern(used);
    const Throughput moved = passes.measure(side.setup, side.servers, stream);
    verify(stream.has_input ? holds_pattern(used, 1 + passes.submitted)
                            : holds_pattern(used, 1, passes.submitted),
           "the results do not show every job");
    return moved;
  });
}

auto measure_copies(const DirectSide& side) {
  direct::Driver& driver = *side.driver;
  constexpr std::size_t pool_bytes = Stream::pool_words * sizeof(Word);
  auto* const source = static_cast<Word*>(driver.allocate_pinned(pool_bytes));
  auto* const sink = static_cast<Word*>(driver.allocate_pinned(pool_bytes));
  const direct::Slice uploaded = driver.allocate(pool_bytes);
  const direct::Slice to_download = driver.allocate(pool_bytes);
  const direct::Stream up = side.stream;
  const direct::Stream down = driver.new_stream();
  fill_with_pattern({source, Stream::pool_words});
  driver.upload(up, source, to_download);

  return for_each_case(streams, [&](Stream stream) {
    const std::size_t words = stream.job_words();
    std::array<direct::Mark, 2> up_marks{};
    std::array<direct::Mark, 2> down_marks{};
    const auto submit = [&](std::size_t pass) {
      for (std::size_t first = 0; first < stream.pass_words(); first += words) {
        for (int copy = 0; copy < (stream.has_input ? 2 : 1); ++copy)
          driver.upload(up, source + first, word_slice(uploaded, first, words));
        driver.download(down, word_slice(to_download, first, words), sink + first);
      }
      driver.place(up_marks[pass], up);
      driver.place(down_marks[pass], down);
    };
    const auto wait = [&](std::size_t pass) {
      driver.wait_for(up_marks[pass]);
      driver.wait_for(down_marks[pass]);
    };

    const std::span<Word> used(sink, stream.pass_words());
    std::ranges::fill(used, 0);
    driver.upload(up, sink, word_slice(uploaded, 0, used.size()));
    side.finish();
    const Throughput moved = Passes{submit, wait}.measure(side.setup, side.servers, stream);
    verify(holds_pattern(used), "the bytes that came down differ");
    driver.download(up, word_slice(uploaded, 0, used.size()), sink);
    side.finish();
    verify(holds_pattern(used), "the bytes that went up differ");
    return moved;
  });
}

}  // namespace

Findings measure_pipeline(const Setup& setup) {
  const auto ours = on_lull(setup, {}, measure_jobs);
  const auto theirs = on_driver(setup, direct::Waiting::blocking, measure_copies);
  Findings findings;
  for (std::size_t i = 0; i < streams.size(); ++i)
    findings.cases.push_back(
        {std::to_string(streams[i].mebibytes) + (streams[i].has_input ? " MiB, 2 arrays" : " MiB in place"),
         {byte_figures("lull", ours[i]), byte_figures("copies", theirs[i])},
         {{"rate", ours[i].rate() / theirs[i].rate(), "x", at_least, 0.9}}});
  if (!setup.chosen.is_gpu)
    findings.notes.emplace_back("A CPU device uses host arrays in place, so lull copies nothing.");
  return findings;
}

}  // namespace lull::bench
