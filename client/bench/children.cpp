#include "client/bench/children.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "client/bench/process.hpp"
#include "proto/fail.hpp"

namespace lull::bench {

std::shared_ptr<void> shared_pages(std::size_t bytes) {
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) fail_with_errno("map shared memory");
  return {pages, [bytes](void* start) { ::munmap(start, bytes); }};
}

// It is never destroyed, because that would wait for children that were killed at it.
Barrier::Barrier(unsigned count) {
  pthread_barrierattr_t attributes;
  ::pthread_barrierattr_init(&attributes);
  ::pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  ::pthread_barrier_init(static_cast<pthread_barrier_t*>(pages_.get()), &attributes, count);
  ::pthread_barrierattr_destroy(&attributes);
}

void run_children(std::size_t count, Seconds patience, const std::function<void(std::size_t)>& body) {
  const auto pages = shared_pages(count * sizeof(ShortText));
  const std::span errors(static_cast<ShortText*>(pages.get()), count);
  std::vector<Process> children;
  children.reserve(count);
  for (std::size_t index = 0; index < count; ++index)
    children.push_back(Process::fork([&] {
      try {
        body(index);
        return 0;
      } catch (const std::exception& error) {
        errors[index] = ShortText(error.what());
        return 1;
      }
    }));

  const bool in_time = wait_until(patience, [&] {
    return interrupted() || std::ranges::all_of(children, &Process::ended) ||
           std::ranges::any_of(children, &Process::failed);
  });
  if (interrupted()) fail(ErrorCode::internal, "interrupted");
  if (!in_time) fail(ErrorCode::internal, "no result within {} s; --timeout allows more", patience.count());
  for (std::size_t index = 0; index < count; ++index) {
    if (!children[index].failed()) continue;
    if (*errors[index].get() != '\0') throw Error(ErrorCode::internal, errors[index].get());
    fail(ErrorCode::internal, "a measuring process ended early: {}", children[index].how_it_ended());
  }
}

}  // namespace lull::bench
