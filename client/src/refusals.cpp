#include "client/src/refusals.hpp"

#include <utility>

#include "proto/fail.hpp"

namespace lull::detail {
namespace {

constexpr std::size_t most_entries = 1024;

}  // namespace

void Refusals::add(std::uint64_t sequence, const Error& error) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({sequence, sequence, error});
  if (entries_.size() > most_entries) {
    // The jobs between the two oldest then count as failed too, which errs on the safe side.
    entries_[1].first = entries_[0].first;
    entries_[1].is_reported &= entries_[0].is_reported;
    entries_.pop_front();
  }
  ++count_;
  added_.notify_all();
}

void Refusals::count_only() {
  const std::scoped_lock lock(mutex_);
  ++count_;
  added_.notify_all();
}

std::uint32_t Refusals::count() {
  const std::scoped_lock lock(mutex_);
  return count_;
}

void Refusals::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  added_.notify_all();
}

std::unique_lock<std::mutex> Refusals::await(std::uint32_t count) {
  std::unique_lock lock(mutex_);
  added_.wait(lock, [&] { return count_ >= count || is_closed_; });
  if (count_ < count)
    fail(ErrorCode::device_lost, "the device refused a job, and its worker ended before saying why");
  return lock;
}

void Refusals::check(std::uint32_t count, std::uint64_t sequence) {
  const auto lock = await(count);
  for (Entry& entry : entries_) {
    if (sequence < entry.first || sequence > entry.last) continue;
    entry.is_reported = true;
    throw entry.error;
  }
  report_earlier(sequence);
}

void Refusals::check_unreported(std::uint32_t count) {
  const auto lock = await(count);
  report_earlier(UINT64_MAX);
}

std::optional<Error> Refusals::find(std::uint32_t count, std::uint64_t first, std::uint64_t last) {
  const auto lock = await(count);
  for (const Entry& entry : entries_)
    if (first <= entry.last && entry.first <= last) return entry.error;
  return std::nullopt;
}

void Refusals::report_earlier(std::uint64_t end) {
  std::optional<Error> earliest;
  for (Entry& entry : entries_)
    if (entry.first < end && !std::exchange(entry.is_reported, true) && !earliest) earliest = entry.error;
  if (earliest)
    throw Error(earliest->code(), fmt::format("an earlier job did not run: {}", earliest->what()),
                earliest->driver_code());
}

}  // namespace lull::detail
