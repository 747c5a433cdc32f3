#include <cmath>

#include "tests/kernels/samples.hpp"

namespace lull::test {
namespace {

class NBody : public OnDevice {};
LULL_ON_EVERY_DEVICE(NBody);

constexpr float time_step = 0.01F;

// Four numbers for each body.
struct State {
  std::vector<double> bodies;
  std::vector<double> velocities;
};

State step_on_cpu(const std::vector<float>& bodies, const std::vector<float>& velocities, double softening) {
  State next{{bodies.begin(), bodies.end()}, {velocities.begin(), velocities.end()}};
  for (std::size_t self = 0; self < bodies.size(); self += 4) {
    for (std::size_t other = 0; other < bodies.size(); other += 4) {
      if (other == self) continue;
      const auto offset = [&](int axis) { return double(bodies[other + axis]) - bodies[self + axis]; };
      const double distance = std::hypot(std::hypot(offset(0), offset(1), offset(2)), softening);
      for (int axis = 0; axis < 3; ++axis)
        next.velocities[self + axis] += time_step * bodies[other + 3] * offset(axis) / std::pow(distance, 3);
    }
    for (int axis = 0; axis < 3; ++axis) next.bodies[self + axis] += time_step * next.velocities[self + axis];
  }
  return next;
}

TEST_P(NBody, MatchesTheCpuWithAnyBlocks) {
  const Kernel nbody = sample("nbody").kernel();
  for (const auto& [n, softening] : {std::pair{1, 0.1F}, {5, 0.0F}, {256, 0.1F}, {777, 0.1F}}) {
    const auto bodies = random_floats(4 * n, 1);
    const State expected = step_on_cpu(bodies, random_floats(4 * n, 2), softening);
    for (const Shape& shape : shapes_covering(n)) {
      auto velocities = random_floats(4 * n, 2);
      std::vector<float> moved(bodies.size());
      nbody(shape, bodies, velocities, moved, n, time_step, softening);
      EXPECT_THAT(velocities, is_near(expected.velocities, 1e-4)) << describe(shape);
      EXPECT_THAT(moved, is_near(expected.bodies, 1e-5)) << describe(shape);
    }
  }
}

}  // namespace
}  // namespace lull::test
