// Clients on a simulated clock, and a device that runs one kernel at a time.
#include "daemon/schedule/pacer.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <memory>
#include <utility>

namespace lull::daemon {
namespace {

constexpr TimePoint dawn = TimePoint(1h);

struct Client {
  double share(TimePoint from, Duration window) const {
    Duration busy{};
    for (const TimePoint end : ends)
      busy += std::max(std::min(end, from + window) - std::max(end - kernel, from), 0ns);
    return 100.0 * double(busy.count()) / double(window.count());
  }

  Pacer pacer;
  Duration kernel;
  Duration thinking{};  // between a job's end and the next, if it waits for each
  TimePoint next = dawn;
  TimePoint submitted = dawn;
  TimePoint began = never;
  bool is_waiting = false;
  bool is_dead = false;
  Duration longest_wait{};
  std::vector<TimePoint> ends;
};

class Pacing : public testing::Test {
 protected:
  Client& add(Duration kernel, Regime regime) {
    Client& client = clients_.emplace_back(Client{Pacer(*commons_), kernel});
    client.pacer.follow(std::move(regime));
    client.next = client.submitted = now_;
    return client;
  }

  Regime::Allowance limit(std::size_t budget, double share) { return {&commons_->budgets[budget], share}; }

  Regime at(Priority priority, std::uint32_t card = 1) {
    Contender& contender = commons_->contenders[commons_->contender_count++];
    contender.card = card;
    contender.priority = priority;
    return {.contender = &contender};
  }

  void run_until(TimePoint end) {
    for (;;) {
      Client& client = *std::ranges::min_element(clients_, {}, &Client::next);
      if (client.next > end) break;
      now_ = client.next;
      client.began == never ? ask(client) : finish(client);
    }
    now_ = end;
  }

  int asks = 0;

 private:
  static constexpr Duration wake_up = 30us;

  void ask(Client& client) {
    ++asks;
    const TimePoint start = client.pacer.ask(now_);
    client.is_waiting = start > now_;
    if (client.is_waiting) {
      client.next = start == never ? never : start + wake_up;
      return;
    }
    client.began = now_;
    client.longest_wait = std::max(client.longest_wait, now_ - client.submitted);
    for (Duration launched{}; launched < stint_length && (launched == 0s || client.thinking == 0s);
         launched += client.kernel)
      client.ends.push_back(device_free_ = std::max(device_free_, now_) + client.kernel);
    client.next = client.is_dead ? never : device_free_ + wake_up;
  }

  void finish(Client& client) {
    const bool wakes_others = client.pacer.finish(now_ - std::exchange(client.began, never), now_);
    client.next = client.submitted = now_ + client.thinking;
    for (Client& other : clients_)
      if (wakes_others && other.is_waiting) other.next = std::min(other.next, now_ + wake_up);
  }

  const std::unique_ptr<Commons> commons_ = std::make_unique<Commons>();
  std::deque<Client> clients_;
  TimePoint now_ = dawn;
  TimePoint device_free_;
};

class AnyLimit : public Pacing, public testing::WithParamInterface<std::tuple<int, int>> {};
INSTANTIATE_TEST_SUITE_P(, AnyLimit,
                         testing::Combine(testing::Values(10, 33, 90), testing::Values(1, 7, 20)));

TEST_P(AnyLimit, HoldsWithinTwoPointsOverAnyTwoSeconds) {
  const auto [percent, milliseconds] = GetParam();
  const Client& client = add(milliseconds * 1ms, {{limit(0, percent / 100.0)}});
  run_until(dawn + 5s);
  for (TimePoint from = dawn; from < dawn + 3s; from += 13ms) ASSERT_NEAR(client.share(from, 2s), percent, 2);
}

TEST_F(Pacing, MembersShareOneBudgetAndAllGetTheirTurn) {
  const Client& one = add(2ms, {{limit(0, 0.3)}});
  const Client& two = add(4ms, {{limit(0, 0.3)}});
  const Client& three = add(4ms, {{limit(0, 0.3), limit(1, 0.02)}});
  run_until(dawn + 10s);
  EXPECT_NEAR(one.share(dawn, 10s) + two.share(dawn, 10s) + three.share(dawn, 10s), 29, 1.5);
  EXPECT_NEAR(one.share(dawn, 10s), two.share(dawn, 10s), 2);
  EXPECT_NEAR(three.share(dawn, 10s), 2, 0.5);
}

TEST_F(Pacing, IdlingSavesUpNoBurst) {
  Client& client = add(1ms, {{limit(0, 0.1)}});
  client.next = dawn + 1min;
  run_until(dawn + 61s);
  EXPECT_NEAR(client.share(dawn + 1min, 1s), 10, 0.7);
}

TEST_F(Pacing, WorkThatIsHeldBackCostsOneWakeUpForEachStint) {
  const Client& limited = add(20ms, {{limit(0, 0.1)}});
  const Client& paused = add(1ms, {.is_held = true});
  run_until(dawn + 10s);
  EXPECT_LE(asks, 2 * int(limited.ends.size()) + 2);
  EXPECT_TRUE(paused.ends.empty());
}

TEST_F(Pacing, ANewLimitTakesEffectAtOnce) {
  Client& client = add(20ms, {{limit(0, 0.001)}});
  run_until(dawn + 1s);
  client.pacer.follow({{limit(1, 0.5)}});
  client.next = dawn + 1s;
  run_until(dawn + 3s);
  EXPECT_NEAR(client.share(dawn + 1s, 2s), 50, 2);
}

class AnyHabit : public Pacing, public testing::WithParamInterface<Duration> {};
INSTANTIATE_TEST_SUITE_P(, AnyHabit, testing::Values(0us, 50us));

TEST_P(AnyHabit, GetsTimeInTheRatioOfTheWeights) {
  const std::array clients{&add(7ms, at(Priority::low)), &add(1ms, at(Priority::normal)),
                           &add(3ms, at(Priority::high))};
  double all = 0;
  for (Client* client : clients) client->thinking = GetParam();
  run_until(dawn + 5s);
  for (const Client* client : clients) all += client->share(dawn, 5s);
  EXPECT_GT(all, 93);
  for (const int index : {0, 1, 2})
    EXPECT_NEAR(clients[index]->share(dawn, 5s) / all * 7 / (1 << index), 1, 0.05);
}

TEST_F(Pacing, ALowPriorityIsNotStarvedByManyHighOnes) {
  const Client& low = add(4ms, at(Priority::low));
  for (int count = 0; count < 5; ++count) add(4ms, at(Priority::high));
  run_until(dawn + 5s);
  EXPECT_NEAR(low.share(dawn, 5s), 100.0 / 21, 0.5);
  EXPECT_LT(low.longest_wait, 150ms);
}

TEST_F(Pacing, AFloodDoesNotHoldUpOneThatWaitsForEachJob) {
  add(5ms, at(Priority::high));
  Client& modest = add(20us, at(Priority::low));
  modest.thinking = 30ms;
  run_until(dawn + 5s);
  EXPECT_GT(modest.ends.size(), 130U);
  EXPECT_LT(modest.longest_wait, 6ms);
}

TEST_F(Pacing, ANewcomerCannotClaimThePast) {
  const Client& early = add(4ms, at(Priority::normal));
  run_until(dawn + 10s);
  add(4ms, at(Priority::low));
  run_until(dawn + 11s);
  EXPECT_NEAR(early.share(dawn + 10s, 1s), 65, 3);
}

TEST_F(Pacing, AWorkerThatDiesInItsTurnHoldsOthersUpOnlyBriefly) {
  add(1ms, at(Priority::high)).is_dead = true;
  const Client& survivor = add(1ms, at(Priority::low));
  run_until(dawn + 1s);
  EXPECT_GT(survivor.share(dawn, 1s), 88);
}

TEST_F(Pacing, EqualsAndClientsOfOtherCardsDoNotWaitForEachOther) {
  const std::array clients{&add(4ms, at(Priority::normal)), &add(4ms, at(Priority::normal)),
                           &add(4ms, at(Priority::high, 2))};
  run_until(dawn + 1s);
  for (const Client* client : clients) EXPECT_EQ(client->longest_wait, 0s);
}

}  // namespace
}  // namespace lull::daemon
