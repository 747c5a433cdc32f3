#include "client/bench/tiny_jobs.hpp"

#include <algorithm>

namespace lull::bench {
namespace {

// The jobs in a graph, and between two looks at the clock. Every batch starts with the first call.
std::size_t batch_of(TinyWork work) { return 256 - 256 % work.calls().size(); }

struct Feed {
  // Until `go_on` says no, and then waits for all jobs.
  template <class GoOn>
  void run(const GoOn& go_on) {
    const std::size_t batch = batch_of(work);
    do {
      submit_batch(jobs, batch);
      jobs += batch;
      // Jobs are independent only while no two in flight have the same slice.
      if (!work.is_dependent() && jobs % TinyWork::slices == 0) wait();
    } while (go_on());
    wait();
  }

  void check() const { work.check_traces(jobs, read()); }

  TinyWork work;
  std::function<void(std::size_t first_job, std::size_t count)> submit_batch;
  std::function<void()> wait;
  std::function<std::vector<Word>()> read;
  std::size_t jobs = 0;
};

template <class Side>
Throughput measure_feed(const Side& side, Feed feed, const Barrier& clients = Barrier(1)) {
  const auto run_for = [&](Seconds time) {
    feed.run([&, began = Clock::now()] { return since(began) < time; });
  };
  // Long enough for whatever is compiled in the background, since the rows are about the steady state.
  run_for(side.setup.case_time * 2);
  const std::size_t warm_ups = feed.jobs;
  const Usage usage = measure_in_step(clients, side.servers, [&] { run_for(side.setup.case_time); });
  feed.check();
  return {double(feed.jobs - warm_ups), usage};
}

// Calls `start` with each job's call and arguments.
template <class Call, class Slice, class Start>
void for_each_job(TinyWork work, const std::vector<Call>& calls, std::size_t first, std::size_t count,
                  const Slice& slice, const Start& start) {
  for (std::size_t job = first; job < first + count;)
    for (const Call& call : calls)
      work.with_arguments(job++, slice, [&](const auto&... arguments) { start(call, arguments...); });
}

Feed feed_of_submits(const LullSide& side, TinyWork work) {
  const auto words = side.client.buffer<Word>(TinyWork::array_words);
  const Queue queue = side.client.queue({.unordered = !work.is_dependent()});
  std::vector<std::pair<Kernel, Shape>> calls;
  for (const TinyWork::Call& call : work.calls())
    calls.emplace_back(side.program.kernel(call.kernel), shape_of(call.grid));
  const auto submit_batch = [=](std::size_t first_job, std::size_t jobs) {
    for_each_job(
        work, calls, first_job, jobs,
        [&](std::size_t first, std::size_t count) { return words.slice(first, count); },
        [&](const auto& call, const auto&... arguments) {
          queue.submit(call.first, call.second, arguments...);
        });
  };
  return {work, submit_batch, [=] { queue.wait(); }, [=] { return words.to_vector(); }};
}

class DirectWords {
 public:
  explicit DirectWords(const DirectSide& side)
      : side_(&side), all_(side.allocate_zeroed(TinyWork::array_words * sizeof(Word))) {}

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

std::vector<direct::Graph::Node> direct_calls(const DirectSide& side, TinyWork work) {
  std::vector<direct::Graph::Node> calls;
  for (const TinyWork::Call& call : work.calls()) calls.push_back({side.function(call.kernel), call.grid});
  return calls;
}

}  // namespace

Throughput measure_submits(const LullSide& side, TinyWork work) {
  return measure_feed(side, feed_of_submits(side, work));
}

void submit_while(const LullSide& side, TinyWork work, const std::function<bool(std::size_t)>& go_on) {
  Feed feed = feed_of_submits(side, work);
  feed.run([&] { return go_on(feed.jobs); });
  feed.check();
}

Throughput measure_launches(const DirectSide& side, TinyWork work, const Barrier& clients) {
  const DirectWords words(side);
  const auto calls = direct_calls(side, work);
  const auto submit_batch = [&](std::size_t first, std::size_t count) {
    for_each_job(work, calls, first, count, words, [&](const auto& call, const auto&... arguments) {
      side.driver->launch(side.stream, call.function, call.grid, {arguments...});
    });
  };
  return measure_feed(side, {work, submit_batch, [&] { side.finish(); }, words.reader()}, clients);
}

Throughput measure_graphs(const DirectSide& side, TinyWork work, GraphUse use) {
  const DirectWords words(side);
  const auto calls = direct_calls(side, work);
  std::vector<direct::Graph::Node> nodes(batch_of(work));
  for (std::size_t node = 0; node < nodes.size(); ++node) nodes[node] = calls[node % calls.size()];
  std::vector<direct::Stream> streams(use.streams);
  std::ranges::generate(streams, [&] { return side.driver->new_stream(); });
  // Two for each stream, so that one is updated while the other runs.
  std::vector<std::unique_ptr<direct::Graph>> graphs(2 * use.streams);
  for (auto& graph : graphs)
    work.with_arguments(0, words, [&](const auto&... arguments) {
      graph = side.driver->new_graph(nodes, {arguments...}, use.form);
    });

  const auto submit_batch = [&](std::size_t first, std::size_t count) {
    direct::Graph& graph = *graphs[first / count % graphs.size()];
    for (std::size_t node = 0; node < count; ++node)
      work.with_arguments(first + node, words,
                          [&](const auto&... arguments) { graph.set_arguments(node, {arguments...}); });
    graph.launch(streams[first / count % streams.size()]);
  };
  const auto wait = [&] {
    for (const direct::Stream stream : streams) side.driver->finish(stream);
  };
  return measure_feed(side, {work, submit_batch, wait, words.reader()});
}

}  // namespace lull::bench
