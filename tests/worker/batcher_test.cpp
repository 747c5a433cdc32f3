// The worker's way from a ring to fused launches, with no device behind it.
#include "daemon/worker/batcher.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace lull::daemon {
namespace {

constexpr ProgramId program_id{1};
constexpr std::uint16_t kernel_count = 3;

struct RoomyFusion : Fusion {
  std::size_t most_jobs(const Launch& /*launch*/) override { return 50; }
};

class Batches : public testing::Test {
 protected:
  void SetUp() override {
    const auto program = std::make_shared<LoadedProgram>();
    program->fusions = std::make_shared<Fusions>([](const std::weak_ptr<Fusions>& owner, auto variant) {
      owner.lock()->add(variant, std::make_unique<RoomyFusion>());
    });
    const LaunchLimits limits{false, 1024, {1024, 1024, 64}, {65535, 65535, 65535}, {}, 256, 0};
    for (std::uint16_t index = 0; index < kernel_count; ++index) {
      kernels_.at(index).signature = &signature_;
      program->kernels.push_back({KernelLayout(program_id, index, signature_, limits), &kernels_.at(index)});
    }
    tenant.programs.exchange(program_id, program);
    for (int sample = 0; sample < 16; ++sample) costs_.learn({}, 1us);
  }

  // Its argument is its number.
  void submit(std::uint16_t kernel) {
    const struct {
      LaunchRecord launch;
      std::uint64_t number;
    } job{{{.size = sizeof job, .kind = RecordKind::launch, .ends_job = 1, .independent = 1},
           program_id,
           kernel,
           over(1)},
          submitted++};
    std::memcpy(ring_->at(ring_->header.written), &job, sizeof job);
    ring_->header.written += sizeof job;
    reader.look();
  }

  // Returns false if there was nothing to launch.
  bool take_step() {
    if (commands.empty()) commands.refill(reader, batcher_.is_in_a_run());
    if (commands.empty()) return false;
    const Plan plan = batcher_.plan({}, TimePoint(), false, &reader);
    for (const Launch& launch : commands.launches().first(plan.count - plan.repeats)) {
      const std::size_t jobs = plan.way == Plan::Way::fused ? launch.repeats + 1 : 1;
      for (const LaunchArgument& argument : std::span(launch.arguments.data(), jobs))
        std::memcpy(&launched.emplace_back(), argument.value, sizeof(std::uint64_t));
    }
    repeats += plan.repeats;
    commands.pop(plan.count - plan.repeats);
    return true;
  }

 private:
  const Signature signature_{"k", "k", {{.type = type_of<std::uint64_t>}}};
  const DeviceTraits traits_{.fuses = true, .compute_units = 100};
  const std::unique_ptr<RingLayout> ring_ = std::make_unique<RingLayout>();
  std::array<Kernel, kernel_count> kernels_;
  CostModel costs_;

 protected:
  Tenant tenant;
  RingReader reader{*ring_};
  Commands commands{tenant, traits_};
  std::uint64_t submitted = 0;
  std::vector<std::uint64_t> launched;
  std::size_t repeats = 0;

 private:
  Batcher batcher_{traits_, commands, costs_, false};
};

TEST_F(Batches, TakeEachJobOnceHoweverKernelsAlternateAndJobsArrive) {
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (std::uint16_t kernel = 0; submitted < 10'000;) {
    if (random() % 3 == 0) kernel = random() % kernel_count;
    submit(kernel);
    if (commands.empty() && random() % 3 == 0) commands.refill(reader, false);
    if (random() % 4 == 0) take_step();
  }
  while (take_step()) {
  }
  std::vector<std::uint64_t> all(submitted);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(launched.size(), all.size());
  EXPECT_TRUE(launched == all);
  EXPECT_GT(repeats, 0);
}

TEST_F(Batches, TakeNoRepeatsOfAProgramThatWasUnloaded) {
  submit(0);
  commands.refill(reader, true);
  submit(0);
  const auto kept_alive = tenant.programs.exchange(program_id, nullptr);
  EXPECT_EQ(commands.repeat_last(reader, 1), 0);
}

}  // namespace
}  // namespace lull::daemon
