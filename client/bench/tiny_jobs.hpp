// Jobs that do next to nothing, each with a new scalar and new slices, and the ways to submit them.
#pragma once

#include "client/bench/sides.hpp"

namespace lull::bench {

struct TinyWork {
  direct::Grid grid;
  bool dependent;  // each job reads what the one before it wrote

  std::string name() const;
};

// Graphs whose nodes all get new arguments before each launch. With several streams, they take turns.
struct GraphUse {
  direct::Graph::Form form;
  std::size_t streams;
};

// Each warms up, times the jobs, and checks that every one has left its trace.
Throughput measure_submits(const LullSide& side, TinyWork work);
Throughput measure_launches(const DirectSide& side, TinyWork work, const Barrier& clients = Barrier(1));
Throughput measure_graphs(const DirectSide& side, TinyWork work, GraphUse use);

}  // namespace lull::bench
