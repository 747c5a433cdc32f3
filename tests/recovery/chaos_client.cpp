#include "tests/recovery/chaos_client.hpp"

#include <algorithm>
#include <utility>

#include "proto/clock.hpp"

namespace lull::test {
namespace {

// Large enough for a host array's transfers to get queues of their own on a GPU.
constexpr std::size_t array_size = 1 << 16;
constexpr unsigned most_tallies = 64;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

bool is_host_array(const Memory& memory) { return memory.host_address(); }

}  // namespace

ChaosClient::ChaosClient(Survivor tenant, bool keeps_buffers, ChaosBoard& board, unsigned seed)
    : tenant_(std::move(tenant)),
      keeps_buffers_(keeps_buffers),
      board_(board),
      random_(seed),
      ordered_{tenant_.client.queue(), tenant_.client.queue()},
      unordered_(tenant_.client.queue({.unordered = true})) {
  arrays_.back().memory = tenant_.client.host_array<unsigned>(array_size);
}

bool ChaosClient::succeeds(const std::function<void()>& call) try {
  call();
  return true;
} catch (const Error& error) {
  constexpr std::array expected{ErrorCode::interrupted, ErrorCode::device_lost, ErrorCode::no_device};
  if (std::ranges::count(expected, error.code()) == 0) throw;
  return false;
}

bool ChaosClient::has_completed(Job& job) {
  const bool is_complete = succeeds([&] {
    try {
      job.wait();
    } catch (const Error& error) {
      ++(error.code() == ErrorCode::interrupted ? board_.jobs_interrupted : board_.jobs_without_worker);
      throw;
    }
  });
  require(job.done() && succeeds([&] { job.wait(); }) == is_complete, "a job ends exactly once");
  board_.jobs_completed += is_complete;
  has_seen_a_loss_ |= !is_complete;
  return is_complete;
}

void ChaosClient::play_round(ChaosBoard::Mischief mischief) {
  if (!keepsake_.is_valid) fill(keepsake_);
  for (Array& array : arrays_)
    if (!array.is_valid || below(20) == 0) fill(array);
  Buffer<unsigned> ledger;
  if (!std::ranges::all_of(arrays_, &Array::is_valid) ||
      !succeeds([&] { ledger = tenant_.client.to_device(std::vector(2 * most_tallies, 0U)); }))
    return;

  std::vector<Step> steps;
  std::vector<Job> tallies;
  // A submit fails if a loss has damaged its memory meanwhile.
  succeeds([&] {
    for (unsigned count = 1 + below(6); count--;) submit_step(steps);
    const Queue& queue = below(2) ? unordered_ : ordered_[0];
    for (unsigned job = 0, count = 1 + below(most_tallies); job < count; ++job)
      tallies.push_back(tenant_.tally(queue, ledger, job, job ? 0 : 5 * turns_a_millisecond));
  });
  do_mischief(mischief);

  for (Step& step : steps) follow(step);
  check_ledger(ledger, tallies);
  for (Array& array : arrays_) verify(array);
  if (!std::exchange(has_seen_a_loss_, false) || !keepsake_.is_valid) return;
  verify(keepsake_);
  board_.buffers_verified_across_a_loss += keepsake_.is_valid;
}

void ChaosClient::fill(Array& array) {
  array.slope = random_();
  array.offset = random_();
  std::vector<unsigned> words(array_size);
  for (unsigned index = 0; index < array_size; ++index) words[index] = array.slope * index + array.offset;
  array.is_valid = succeeds([&] {
    if (!array.memory.size() || (!is_host_array(array.memory) && below(2)))
      array.memory = tenant_.client.buffer<unsigned>(array_size);
    array.memory.write_bytes(std::as_bytes(std::span(words)));
  });
}

void ChaosClient::submit_step(std::vector<Step>& steps) {
  const unsigned to = below(arrays_.size());
  const unsigned from = (to + 1 + below(arrays_.size() - 1)) % arrays_.size();
  Step step{Step::Kind(below(3)), &arrays_[from], &arrays_[to], unsigned(random_())};
  const Queue& queue = ordered_[below(2)];
  const unsigned long turns = below(4) ? 0 : turns_a_millisecond;
  step.job = step.kind == Step::advance   ? tenant_.advance(queue, step.to->memory, step.salt, turns)
             : step.kind == Step::combine ? tenant_.combine(queue, step.from->memory, step.to->memory, turns)
                                          : queue.copy(step.from->memory, step.to->memory);
  steps.push_back(step);
}

void ChaosClient::follow(Step& step) {
  Array& to = *step.to;
  const Array& from = *step.from;
  if (!has_completed(step.job)) {
    to.is_valid = false;
    return;
  }
  require((step.kind == Step::advance || from.is_valid) && (step.kind == Step::copy || to.is_valid),
          "a job that depends on a failed one fails");
  if (step.kind == Step::copy) to = {to.memory, true, from.slope, from.offset};
  if (step.kind == Step::advance) to = {to.memory, true, stepped(to.slope, 0), stepped(to.offset, step.salt)};
  if (step.kind == Step::combine)
    to = {to.memory, true, stepped(to.slope, from.slope), stepped(to.offset, from.offset)};
}

void ChaosClient::verify(Array& array) {
  std::vector<unsigned> words(array_size);
  std::optional<ErrorCode> failure;
  try {
    array.memory.read_bytes(std::as_writable_bytes(std::span(words)));
  } catch (const Error& error) {
    failure = error.code();
  }
  if (!array.is_valid) {
    require(failure || is_host_array(array.memory), "what a failed job was to write cannot be read");
    ++board_.buffers_in_doubt;
  } else if (failure) {
    // Reading takes a worker on a GPU, and the daemon may refuse one for a while.
    require(!is_host_array(array.memory) && (!keeps_buffers_ || failure != ErrorCode::interrupted),
            "memory that no failed job was to write survives");
    array.is_valid = false;
    ++board_.buffers_in_doubt;
  } else {
    for (unsigned index = 0; index < array_size; ++index)
      require(words[index] == array.slope * index + array.offset, "data is never wrong");
    ++board_.buffers_verified;
  }
}

void ChaosClient::check_ledger(const Buffer<unsigned>& ledger, std::span<Job> jobs) {
  std::vector<bool> completed;
  for (Job& job : jobs) completed.push_back(has_completed(job));
  std::vector<unsigned> counts;
  if (!succeeds([&] { counts = ledger.to_vector(); })) return;
  for (std::size_t job = 0; job < most_tallies; ++job) {
    const auto [began, ended] = std::pair(counts[2 * job], counts[2 * job + 1]);
    require(ended <= began && began <= (job < jobs.size()), "a job runs at most once");
    require(job >= jobs.size() || !completed[job] || ended == 1, "a job that completes has run");
    board_.kernels_cut_short += began - ended;
  }
}

void ChaosClient::do_mischief(ChaosBoard::Mischief mischief) {
  if (mischief == ChaosBoard::Mischief::none) return;
  try {
    const auto scrap = tenant_.client.buffer<unsigned>(1);
    const Queue queue = tenant_.client.queue();
    const bool cancels = mischief == ChaosBoard::Mischief::cancel;
    Job job = cancels ? tenant_.advance(queue, scrap, 0, endless) : tenant_.crash(queue, scrap);
    if (cancels && !job.wait_for(20ms)) job.cancel();
    job.wait();
  } catch (const Error&) {
    has_seen_a_loss_ = true;
    return;
  }
  require(false, "a kernel that crashes or is cancelled fails");
}

}  // namespace lull::test
