#include "proto/predictor.hpp"

#include <gtest/gtest.h>

namespace lull::test {
namespace {

class Predicting : public testing::Test {
 protected:
  void learn(JobKey key, Duration took, int times) {
    for (int i = 0; i < times; ++i) predictor.learn(key, took);
  }

  // In microseconds, or 0 if there is no forecast.
  long median(JobKey key) const { return predictor.forecast(key).value_or(Forecast{}).median / 1us; }

  int jobs_until_forecast() {
    int jobs = 0;
    for (; !predictor.forecast(job) && jobs < 10'000; ++jobs) predictor.learn(job, 1ms);
    return jobs;
  }

  static constexpr JobKey job{1, 1, 1};
  Predictor predictor;
};

TEST_F(Predicting, AForecastTakesThreeJobs) {
  EXPECT_EQ(jobs_until_forecast(), 3);
  EXPECT_EQ(median(job), 1000);
  EXPECT_EQ(median({2, 2, 2}), 0);
}

TEST_F(Predicting, AForecastHasTheQuartilesOfTheLastSixteenJobs) {
  learn(job, 1us, 100);
  for (int i = 0; i < 16; ++i) predictor.learn(job, (1 + i * 7 % 16) * 1ms);
  const Forecast forecast = predictor.forecast(job).value();
  EXPECT_EQ(forecast.shortest, 1ms);
  EXPECT_EQ(forecast.low, 5ms);
  EXPECT_EQ(forecast.median, 8ms);
  EXPECT_EQ(forecast.high, 12ms);
}

TEST_F(Predicting, AScalarThatChangesWithEachJobHidesNothing) {
  for (std::uint32_t step = 0; step < 5000; ++step) {
    ASSERT_EQ(median({1, 1, step}), step < 3 ? 0 : 1000);
    predictor.learn({1, 1, step}, 1ms);
  }
}

TEST_F(Predicting, AScalarThatDecidesTheDurationIsNoticed) {
  for (int round = 0; round < 3; ++round)
    for (const std::uint32_t turns : {1, 5, 9}) predictor.learn({1, 1, turns}, turns * 1ms);
  for (const std::uint32_t turns : {1, 5, 9}) EXPECT_EQ(median({1, 1, turns}), turns * 1000);
}

TEST_F(Predicting, ANewShapeIsJudgedByEarlierNewcomersAndNotByTheRegular) {
  learn(job, 9ms, 50);
  for (const std::uint32_t shape : {2, 3, 4}) predictor.learn({1, shape, shape}, 2ms);
  EXPECT_EQ(median({1, 5, 5}), 2000);
  EXPECT_EQ(median(job), 9000);
}

TEST_F(Predicting, AFloodOfOneOffJobsDoesNotPushOutARegular) {
  learn(job, 1ms, 3);
  for (std::uint32_t key = 2; key < 5000; ++key) predictor.learn({key, key, key}, 5ms);
  EXPECT_EQ(median(job), 1000);
}

TEST_F(Predicting, OldKindsOfWorkAreForgottenInTheEnd) {
  learn(job, 1ms, 3);
  for (std::uint32_t key = 2; key < 2000; ++key) learn({key, key, key}, 5ms, 3);
  EXPECT_EQ(median(job), 0);
}

TEST_F(Predicting, JobsThatAreOverAtTheFirstLookLowerTheGuessEverFaster) {
  learn(job, 1ms, 16);
  const auto after = [&](int jobs) {
    for (int i = 0; i < jobs; ++i) predictor.learn_at_most(job, predictor.forecast(job).value().median);
    return median(job);
  };
  EXPECT_EQ(after(1), 999);
  EXPECT_LT(after(11), 500);
  EXPECT_GE(after(100), 0);
}

TEST_F(Predicting, DistrustLastsLongerEachTimeAndIsForgiven) {
  learn(job, 1ms, 3);
  for (const int jobs : {4, 8, 16, 32, 64, 128, 256, 512, 1024, 1024}) {
    predictor.distrust(job);
    EXPECT_EQ(jobs_until_forecast(), jobs);
  }
  learn(job, 1ms, 500);
  predictor.distrust(job);
  EXPECT_EQ(jobs_until_forecast(), 4);
}

}  // namespace
}  // namespace lull::test
