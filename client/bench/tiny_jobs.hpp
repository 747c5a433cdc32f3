// The ways to submit tiny jobs.
#pragma once

#include "client/bench/sides.hpp"
#include "client/bench/tiny_work.hpp"

namespace lull::bench {

// Graphs whose nodes all get new arguments before each launch. With several streams, they take turns.
struct GraphUse {
  direct::Graph::Form form;
  std::size_t streams;
};

// Each warms up, times the jobs, and checks that every one has left its trace.
Throughput measure_submits(const LullSide& side, TinyWork work);
Throughput measure_launches(const DirectSide& side, TinyWork work, const Barrier& clients = Barrier(1));
Throughput measure_graphs(const DirectSide& side, TinyWork work, GraphUse use);

// Submits for as long as `go_on` says, which is told the count every few hundred jobs. Checks them likewise.
void submit_while(const LullSide& side, TinyWork work, const std::function<bool(std::size_t jobs)>& go_on);

}  // namespace lull::bench
