#include "client/src/copiers.hpp"

#include <sched.h>

#include <algorithm>
#include <lull/solo.hpp>

#include "client/src/quiet_thread.hpp"

namespace lull::detail {

std::size_t Copiers::threads_for(std::size_t bytes) {
  // Each thread costs a wake-up, which should stay a small part of its work.
  constexpr std::size_t bytes_for_a_thread = 2 << 20;
  const std::size_t wanted = std::min<std::size_t>(bytes / bytes_for_a_thread, most_threads);
  if (wanted < 2) return 1;
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  return std::clamp<std::size_t>(CPU_COUNT(&allowed), 1, wanted);
}

void Copiers::run(std::size_t threads, const std::function<void(std::size_t)>& task) {
  if (threads == 1) return task(0);
  Solo::pause();
  std::vector<Share> shares(threads);
  std::vector<std::future<void>> outcomes(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    shares[thread] = Share([&task, thread] { task(thread); });
    outcomes[thread] = shares[thread].get_future();
  }
  {
    const std::scoped_lock lock(mutex_);
    while (helpers_.size() + 1 < threads)
      helpers_.push_back(quiet_thread([this](const std::stop_token& stop) { serve(stop); }));
    for (std::size_t thread = 1; thread < threads; ++thread) tasks_.push_back(&shares[thread]);
  }
  for (std::size_t thread = 1; thread < threads; ++thread) has_tasks_.notify_one();
  shares.front()();
  // The helpers may all be waiting for another thread's kernel.
  for (std::size_t thread = 1; thread < threads; ++thread)
    if (take_back(shares[thread])) shares[thread]();
  // None may still be running when an exception leaves.
  for (const std::future<void>& outcome : outcomes) outcome.wait();
  for (std::future<void>& outcome : outcomes) outcome.get();
}

bool Copiers::take_back(const Share& share) {
  const std::scoped_lock lock(mutex_);
  return std::erase(tasks_, &share);
}

void Copiers::serve(const std::stop_token& stop) {
  ::pthread_setname_np(::pthread_self(), "lull-copy");
  Solo::become_guest();
  for (std::unique_lock lock(mutex_); has_tasks_.wait(lock, stop, [&] { return !tasks_.empty(); });) {
    Share task = std::move(*tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace lull::detail
