#include "daemon/device/cuda/chains.hpp"

#include <algorithm>

#include "proto/job_key.hpp"

namespace lull::daemon::cuda {

void Chains::launch(std::span<const Launch> launches, CUstream stream) {
  const Driver& cu = current();
  std::uint32_t kernels = 0;
  for (const Launch& launch : launches) kernels = mix(kernels, std::uintptr_t(launch.kernel));
  Graph& graph = idle_graph(launches.size(), kernels);
  graph.kernels = kernels;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    const CUDA_KERNEL_NODE_PARAMS node = parameters_.of(launches[index]);
    check(cu.cuGraphExecKernelNodeSetParams(graph.executable.get(), graph.nodes[index], &node),
          "update a graph");
    graph.modules[index] = static_cast<Function*>(launches[index].kernel)->module;
  }
  check(cu.cuGraphLaunch(graph.executable.get(), stream), "launch a graph");
  // Whatever went wrong, the jobs have been launched, so this is no refusal.
  if (const CUresult status = cu.cuEventRecord(graph.last_use.get(), stream))
    fail_with(status, "record an event", ErrorCode::internal);
}

void Chains::forget(CUmodule module) {
  std::erase_if(graphs_, [&](const Graph& graph) { return std::ranges::count(graph.modules, module); });
}

Chains::Graph& Chains::idle_graph(std::size_t length, std::uint32_t kernels) {
  // One that is still running would make its next user wait for another queue.
  const auto find = [&](bool must_match) {
    return std::ranges::find_if(graphs_, [&](const Graph& graph) {
      return graph.nodes.size() == length && (!must_match || graph.kernels == kernels) &&
             current().cuEventQuery(graph.last_use.get()) == CUDA_SUCCESS;
    });
  };
  // Giving a node another kernel takes five times as long as giving it other arguments.
  constexpr std::size_t usual_graphs = 96;
  auto idle = find(true);
  if (idle == graphs_.end() && graphs_.size() >= usual_graphs) idle = find(false);
  if (idle == graphs_.end()) return graphs_.emplace_back(make_graph(length));
  std::rotate(idle, idle + 1, graphs_.end());
  return graphs_.back();
}

Chains::Graph Chains::make_graph(std::size_t length) const {
  const Driver& cu = current();
  Graph graph{.pattern = create("create a graph", cu.cuGraphCreate, 0),
              .nodes = std::vector<CUgraphNode>(length),
              .modules = std::vector<CUmodule>(length),
              .last_use = create("create an event", cu.cuEventCreate, CU_EVENT_DISABLE_TIMING)};
  const CUDA_KERNEL_NODE_PARAMS idle = launch_parameters(idle_kernel_, grid(1, 1), nullptr);
  for (std::size_t index = 0; index < length; ++index)
    check(cu.cuGraphAddKernelNode(&graph.nodes[index], graph.pattern.get(),
                                  index ? &graph.nodes[index - 1] : nullptr, index ? 1 : 0, &idle),
          "create a graph");
  graph.executable = create("create a graph", cu.cuGraphInstantiateWithFlags, graph.pattern.get(), 0);
  return graph;
}

}  // namespace lull::daemon::cuda
