#include "client/src/interruptions.hpp"

namespace lull::detail {
namespace {

// More than one loss can make.
constexpr std::size_t most_ranges = 65536;

}  // namespace

void Interruptions::add(std::uint64_t sequence, const Verdict& verdict) {
  add(sequence, verdict, std::scoped_lock(mutex_));
}

void Interruptions::add_skipped(std::uint64_t sequence, const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (!skipped_) skipped_ = std::make_shared<const Error>(error);
  add(sequence, skipped_, lock);
}

void Interruptions::add(std::uint64_t sequence, const Verdict& verdict,
                        const std::scoped_lock<std::mutex>& /*lock*/) {
  has_any_ = true;
  records_.assign(sequence, sequence + 1, verdict);
  auto& ranges = records_.by_end();
  if (ranges.size() <= most_ranges) return;
  // The jobs between the two oldest then count as failed too, which errs on the safe side.
  const std::uint64_t begin = ranges.extract(ranges.begin()).mapped().begin;
  ranges.begin()->second.begin = begin;
}

Verdict Interruptions::find(std::uint64_t sequence) const {
  if (!has_any_) return nullptr;
  const std::scoped_lock lock(mutex_);
  const Verdict* found = records_.find(sequence, sequence + 1, [](const Verdict&) { return true; });
  return found ? *found : nullptr;
}

bool Interruptions::is_skipped(std::uint64_t sequence) const {
  const Verdict verdict = find(sequence);
  const std::scoped_lock lock(mutex_);
  return verdict && verdict == skipped_;
}

Verdict Interruptions::report_until(std::uint64_t last) {
  if (!has_any_) return nullptr;
  const std::scoped_lock lock(mutex_);
  const std::uint64_t first = std::exchange(reported_, std::max(reported_, last)) + 1;
  const Verdict* found =
      records_.find(first, last + 1, [&](const Verdict& each) { return each != skipped_; });
  return found ? *found : nullptr;
}

}  // namespace lull::detail
