// Rows 9 and 10: tiny jobs with new arguments each, submitted one by one.
#include "client/bench/rows/rows.hpp"
#include "client/bench/tiny_jobs.hpp"

namespace lull::bench {
namespace {

using Form = direct::Graph::Form;
using Kind = TinyWork::Kind;
using Works = std::array<TinyWork, 3>;

constexpr std::size_t mps_processes = 8;

auto measure_through_lull(const Setup& setup, const Works& works) {
  return on_lull(setup, {}, [&](const LullSide& side) {
    return for_each_case(works, [&](TinyWork work) { return measure_submits(side, work); });
  });
}

struct Baselines {
  Throughput launches;
  Throughput graphs;  // the fastest use; none without CUDA
};

auto measure_in_one_process(const Setup& setup, const Works& works, const std::vector<GraphUse>& uses) {
  return on_driver(setup, direct::Waiting::blocking, [&](const DirectSide& side) {
    return for_each_case(works, [&](TinyWork work) {
      Baselines found{measure_launches(side, work)};
      if (!setup.is_cuda()) return found;
      for (const GraphUse use : uses) {
        const Throughput graphs = measure_graphs(side, work, use);
        if (found.graphs.work == 0 || graphs.rate() > found.graphs.rate()) found.graphs = graphs;
      }
      return found;
    });
  });
}

auto measure_under_mps(const Setup& setup, const Works& works, const Sharing& mps) {
  const Barrier clients(mps_processes);
  return sum_of_clients(in_children(mps_processes, setup.patience, [&](std::size_t) {
    const DirectSide side(setup, direct::Waiting::blocking, mps);
    return for_each_case(works, [&](TinyWork work) { return measure_launches(side, work, clients); });
  }));
}

CaseResult compare(TinyWork work, const Throughput& ours, const Baselines& theirs) {
  CaseResult result{work.name(), {job_figures("lull", ours), job_figures("launches", theirs.launches)}};
  if (theirs.graphs.work > 0) result.sides.push_back(job_figures("graphs", theirs.graphs));
  return result;
}

}  // namespace

Findings measure_independent_jobs(const Setup& setup) {
  constexpr Works cases{{{Kind::sums, {1, 32}}, {Kind::sums, {3, 40}}, {Kind::ramps, {5, 24}}}};
  const auto ours = measure_through_lull(setup, cases);
  const auto theirs =
      measure_in_one_process(setup, cases, {{Form::chain, 1}, {Form::chain, 4}, {Form::wide, 1}});
  std::optional<std::array<Throughput, cases.size()>> shared;
  Findings findings;
  findings.notes =
      with_mps(setup, [&](const Sharing& mps) { shared = measure_under_mps(setup, cases, mps); });

  for (std::size_t i = 0; i < cases.size(); ++i) {
    CaseResult& result = findings.cases.emplace_back(compare(cases[i], ours[i], theirs[i]));
    double best = theirs[i].launches.rate();
    if (setup.is_cuda()) best = std::max(best, theirs[i].graphs.rate());
    if (shared) {
      result.sides.push_back(job_figures("MPS", (*shared)[i]));
      best = std::max(best, (*shared)[i].rate());
    }
    result.targets.push_back({"to best", ours[i].rate() / best, "x", at_least, 10});
  }
  return findings;
}

Findings measure_dependent_jobs(const Setup& setup) {
  constexpr Works cases{{{Kind::chain, {1, 32}}, {Kind::chain, {3, 40}}, {Kind::mixed_chain, {1, 64}}}};
  const auto ours = measure_through_lull(setup, cases);
  const auto theirs = measure_in_one_process(setup, cases, {{Form::chain, 1}});

  Findings findings;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CaseResult& result = findings.cases.emplace_back(compare(cases[i], ours[i], theirs[i]));
    result.targets.push_back({"to launches", ours[i].rate() / theirs[i].launches.rate(), "x", at_least, 3});
    if (setup.is_cuda())
      result.targets.push_back({"to graphs", ours[i].rate() / theirs[i].graphs.rate(), "x", at_least, 0.9});
  }
  return findings;
}

}  // namespace lull::bench
