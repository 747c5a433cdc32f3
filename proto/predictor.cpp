#include "proto/predictor.hpp"

#include <algorithm>

namespace lull {
namespace {

constexpr std::size_t max_histories = 512;
constexpr std::uint32_t samples_needed = 3;

std::array<std::uint32_t, 3> hashes_of(JobKey key) { return {key.arguments, key.shape, key.kernel}; }

}  // namespace

void Predictor::History::add(Duration took) {
  samples[count++ % samples.size()] = took;
  if (count == 2 * samples.size()) count = samples.size();
  if (doubts) {
    --doubts;
  } else if (penalty && count % samples.size() == 0) {
    penalty -= (penalty + 3) / 4;
  }
  summarize();
}

void Predictor::History::scale(double factor) {
  for (Duration& sample : samples) sample = std::chrono::duration_cast<Duration>(sample * factor);
  summarize();
}

void Predictor::History::summarize() {
  auto sorted = samples;
  const std::size_t size = std::min<std::size_t>(count, samples.size());
  std::sort(sorted.begin(), sorted.begin() + size);
  forecast = {sorted[0], sorted[size / 4], sorted[(size - 1) / 2], sorted[(3 * size - 1) / 4]};
}

const Predictor::History* Predictor::guide(JobKey key) const {
  const auto hashes = hashes_of(key);
  for (std::size_t level = 0; level < hashes.size(); ++level) {
    const auto found = levels_[level].find(hashes[level]);
    if (found != levels_[level].end() && found->second.count >= samples_needed) return &found->second;
  }
  return nullptr;
}

std::optional<Forecast> Predictor::forecast(JobKey key) const {
  const History* history = guide(key);
  return history && !history->doubts ? std::optional(history->forecast) : std::nullopt;
}

void Predictor::learn(JobKey key, Duration took) {
  const auto hashes = hashes_of(key);
  for (std::size_t level = 0; level < hashes.size(); ++level) {
    auto& histories = levels_[level];
    if (histories.size() >= max_histories) {
      // Most are of keys that never came again.
      std::erase_if(histories, [](const auto& entry) { return entry.second.count < samples_needed; });
      if (histories.size() > max_histories / 2) histories.clear();
    }
    const auto [entry, is_new] = histories.try_emplace(hashes[level]);
    entry->second.add(took);
    entry->second.early_streak = 0;
    if (!is_new) return;
  }
}

void Predictor::learn_at_most(JobKey key, Duration bound) {
  const History* before = guide(key);
  const int streak = before ? before->early_streak : 0;
  learn(key, bound);
  if (auto* history = const_cast<History*>(guide(key))) {
    history->early_streak = std::min(streak + 1, 20);
    history->scale(1 - std::min(0.5, std::chrono::duration<double>(250ns * (1 << streak)) / bound));
  }
}

void Predictor::distrust(JobKey key) {
  if (auto* history = const_cast<History*>(guide(key)))
    history->doubts = history->penalty = std::clamp(2 * history->penalty, 4, 1024);
}

}  // namespace lull
