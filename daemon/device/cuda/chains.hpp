#pragma once

#include "daemon/device/cuda/parameters.hpp"

namespace lull::daemon::cuda {

// Launches runs of kernels as graphs, which are kept and given new kernels and arguments for each use. It
// belongs to the thread that uses the streams.
class Chains {
 public:
  // Graphs are made of `idle_kernel`, which must outlive them.
  explicit Chains(CUfunction idle_kernel) : idle_kernel_(idle_kernel) {}

  void launch(std::span<const Launch> launches, CUstream stream);

  // Call it before unloading `module`, with nothing running.
  void forget(CUmodule module);

 private:
  struct Graph {
    Owned<CUgraph> pattern;
    Owned<CUgraphExec> executable;
    std::vector<CUgraphNode> nodes;
    std::vector<CUmodule> modules;  // of each node's present kernel
    Owned<CUevent> last_use;
    std::uint32_t kernels = 0;  // a hash of them
  };

  Graph& idle_graph(std::size_t length, std::uint32_t kernels);
  Graph make_graph(std::size_t length) const;

  CUfunction idle_kernel_;
  Parameters parameters_;
  std::vector<Graph> graphs_;  // the one used longest ago first
};

}  // namespace lull::daemon::cuda
