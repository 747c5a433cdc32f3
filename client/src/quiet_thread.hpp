#pragma once

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

namespace lull::detail {

// Starts a thread with all signals blocked, so that the program's handlers run only on its own threads.
template <class Function>
std::jthread quiet_thread(Function function) {
  sigset_t all;
  sigset_t former;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &former);
  const auto restore = [](const sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<const sigset_t, decltype(restore)> guard(&former, restore);
  return std::jthread(std::move(function));
}

}  // namespace lull::detail
