#include "client/bench/tiny_jobs.hpp"

#include <algorithm>

#include "client/bench/words.hpp"
#include "proto/fail.hpp"

namespace lull::bench {
namespace {

constexpr std::size_t batch = 256;  // jobs in a graph, and between two looks at the clock
constexpr std::size_t slices = 1 << 17;
constexpr std::size_t stride = 128;  // as far apart as OpenCL's sub-buffers must be

std::size_t first_word(std::size_t job) { return job % slices * stride; }
Word value_of(std::size_t job) { return Word(job + 1); }
std::size_t words_of(TinyWork work) { return work.grid.blocks * work.grid.threads; }
const char* kernel_of(TinyWork work) { return work.dependent ? "link_chain" : "add_value"; }

// Calls `use` with the arguments of a job. `slice` takes the first word and the count.
template <class Slice, class Use>
void with_arguments(TinyWork work, std::size_t job, const Slice& slice, const Use& use) {
  const std::size_t words = words_of(work);
  if (work.dependent)
    use(slice(first_word(job), words), slice(first_word(job + 1), words), value_of(job));
  else
    use(slice(first_word(job), words), value_of(job));
}

void check_traces(TinyWork work, std::size_t jobs, std::span<const Word> found) {
  std::vector<Word> expected(slices);
  for (std::size_t job = 0; job < jobs; ++job) {
    if (work.dependent)
      expected[(job + 1) % slices] = expected[job % slices] * 1664525U + value_of(job);
    else
      expected[job % slices] += value_of(job);
  }
  for (std::size_t i = 0; i < found.size(); ++i)
    if (found[i] != (i % stride < words_of(work) ? expected[i / stride] : 0))
      verify(false, fmt::format("word {} of slice {} after {} jobs", i % stride, i / stride, jobs));
}

struct Feed {
  std::function<void(std::size_t first_job)> submit_batch;
  std::function<void()> wait;
  std::function<std::vector<Word>()> read;
};

template <class Side>
Throughput measure_feed(const Side& side, TinyWork work, const Feed& feed,
                        const Barrier& clients = Barrier(1)) {
  std::size_t jobs = 0;
  const auto run_for = [&](Seconds time) {
    const auto began = Clock::now();
    do {
      feed.submit_batch(jobs);
      jobs += batch;
      // Jobs are independent only while no two in flight have the same slice.
      if (!work.dependent && jobs % slices == 0) feed.wait();
    } while (since(began) < time);
    feed.wait();
  };
  run_for(side.setup.case_time / 2);
  const std::size_t warm_ups = jobs;
  const Usage usage = measure_in_step(clients, side.servers, [&] { run_for(side.setup.case_time * 2 / 3); });
  check_traces(work, jobs, feed.read());
  return {double(jobs - warm_ups), usage};
}

class DirectWords {
 public:
  explicit DirectWords(const DirectSide& side)
      : side_(&side), all_(side.allocate_zeroed(slices * stride * sizeof(Word))) {}

  direct::Slice operator()(std::size_t first, std::size_t count) const {
    return word_slice(all_, first, count);
  }
  auto reader() const {
    return [this] { return side_->to_vector<Word>(all_); };
  }

 private:
  const DirectSide* side_;
  direct::Slice all_;
};

}  // namespace

std::string TinyWork::name() const { return fmt::format("{}x{} threads", grid.blocks, grid.threads); }

Throughput measure_submits(const LullSide& side, TinyWork work) {
  const auto words = side.client.buffer<Word>(slices * stride);
  const Kernel kernel = side.program.kernel(kernel_of(work));
  const Queue queue = side.client.queue({.unordered = !work.dependent});
  const Shape shape = shape_of(work.grid);
  const auto slice = [&](std::size_t first, std::size_t count) { return words.slice(first, count); };
  const auto submit = [&](const auto&... arguments) { queue.submit(kernel, shape, arguments...); };
  const auto submit_batch = [&](std::size_t first) {
    for (std::size_t job = first; job < first + batch; ++job) with_arguments(work, job, slice, submit);
  };
  return measure_feed(side, work, {submit_batch, [&] { queue.wait(); }, [&] { return words.to_vector(); }});
}

Throughput measure_launches(const DirectSide& side, TinyWork work, const Barrier& clients) {
  const DirectWords words(side);
  const direct::Function function = side.function(kernel_of(work));
  const auto launch = [&](const auto&... arguments) {
    side.driver->launch(side.stream, function, work.grid, {arguments...});
  };
  const auto submit_batch = [&](std::size_t first) {
    for (std::size_t job = first; job < first + batch; ++job) with_arguments(work, job, words, launch);
  };
  return measure_feed(side, work, {submit_batch, [&] { side.finish(); }, words.reader()}, clients);
}

Throughput measure_graphs(const DirectSide& side, TinyWork work, GraphUse use) {
  const DirectWords words(side);
  const direct::Function function = side.function(kernel_of(work));
  std::vector<direct::Stream> streams(use.streams);
  std::ranges::generate(streams, [&] { return side.driver->new_stream(); });
  // Two for each stream, so that one is updated while the other runs.
  std::vector<std::unique_ptr<direct::Graph>> graphs(2 * use.streams);
  for (auto& graph : graphs)
    with_arguments(work, 0, words, [&](const auto&... arguments) {
      graph = side.driver->new_graph(function, work.grid, {arguments...}, batch, use.form);
    });

  const auto submit_batch = [&](std::size_t first) {
    direct::Graph& graph = *graphs[first / batch % graphs.size()];
    for (std::size_t node = 0; node < batch; ++node)
      with_arguments(work, first + node, words,
                     [&](const auto&... arguments) { graph.set_arguments(node, {arguments...}); });
    graph.launch(streams[first / batch % streams.size()]);
  };
  const auto wait = [&] {
    for (const direct::Stream stream : streams) side.driver->finish(stream);
  };
  return measure_feed(side, work, {submit_batch, wait, words.reader()});
}

}  // namespace lull::bench
