// Random scripts must leave the same bytes as their steps would if they ran one at a time.
//
//   LULL_SEEDS=500              that many rounds of each test, instead of its usual few
//   LULL_SEED=17                the seed to begin with
//   LULL_SEED=17 LULL_SEEDS=1   one round again; add --gtest_repeat for a fault that depends on timing
#include <cstdlib>
#include <thread>

#include "tests/property/generator.hpp"
#include "tests/property/player.hpp"
#include "tests/support/on_device.hpp"

namespace lull::test {
namespace {

constexpr Mix varied{.moves = 150, .bursts = 1, .burst_jobs = 100};
constexpr Mix bursty{.moves = 20, .bursts = 3, .burst_jobs = 1200};
// More than a queue holds.
constexpr Mix flooding{.moves = 5, .bursts = 1, .burst_jobs = 40'000};
constexpr Mix both{.moves = 60, .bursts = 2, .burst_jobs = 500};

std::uint32_t number_from(const char* variable, std::uint32_t usual) {
  const char* value = std::getenv(variable);
  return value ? std::stoul(value) : usual;
}

class RandomScripts : public OnDevice {
 protected:
  Stage stage(const std::string& group = "") const {
    return {another_client({.group = group}),
            [this](const Client& client, std::string_view source) { return compile(client, source); }};
  }

  // In each round, `players` scripts run at once, on the stages that `next_stage` gives.
  void check(const Mix& mix, std::uint32_t usual_rounds, std::uint32_t players,
             const std::function<Stage()>& next_stage) {
    const JobCounts before = daemon_status().totals;
    const std::uint32_t first = number_from("LULL_SEED", 1);
    const std::uint32_t end = first + number_from("LULL_SEEDS", usual_rounds);
    for (std::uint32_t seed = first; seed < end && !HasFailure(); ++seed) {
      std::vector<std::pair<Script, Stage>> parts;
      for (std::uint32_t player = 0; player < players; ++player)
        parts.emplace_back(generate(seed * players + player, mix), next_stage());
      std::vector<std::jthread> threads;
      threads.reserve(players);
      for (auto& part : parts) {
        threads.emplace_back([&] {
          if (const auto fault = play(part.first, std::move(part.second)))
            ADD_FAILURE() << describe(part.first) << "\nLULL_SEED=" << seed << ", " << *fault;
        });
      }
    }
    // Tells how much of the run was batched.
    const JobCounts after = daemon_status().totals;
    RecordProperty("jobs", std::to_string(after.jobs_completed - before.jobs_completed));
    RecordProperty("launches", std::to_string(after.launches - before.launches));
    EXPECT_EQ(after.jobs_failed, before.jobs_failed);
  }
};
LULL_ON_EVERY_DEVICE(RandomScripts);

TEST_P(RandomScripts, OfVariedStepsMatchTheModel) {
  check(varied, 60, 1, [&] { return stage(); });
}

TEST_P(RandomScripts, OfBurstsMatchTheModel) {
  check(bursty, 30, 1, [&] { return stage(); });
}

// What a worker learns and compiles in the background is in use for most of these.
TEST_P(RandomScripts, MatchTheModelOnAProgramThatStaysLoaded) {
  const Stage lasting = stage();
  check(bursty, 30, 1, [&] { return Stage(lasting); });
}

TEST_P(RandomScripts, ThatOverfillAQueueMatchTheModel) {
  const Stage lasting = stage();
  check(flooding, 4, 1, [&] { return Stage(lasting); });
}

TEST_P(RandomScripts, MatchTheModelInThreadsThatShareQueues) {
  const Stage shared = stage();
  check(both, 15, 3, [&] { return Stage(shared); });
}

TEST_P(RandomScripts, MatchTheModelInSeparateClients) {
  check(both, 8, 2, [&] { return stage(); });
}

TEST_P(RandomScripts, MatchTheModelInAGroup) {
  check(both, 15, 3, [&] { return stage("scripts"); });
}

}  // namespace
}  // namespace lull::test
