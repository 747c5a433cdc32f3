#pragma once

#include <sched.h>

#include <cstdint>

namespace lull::daemon {

// Keeps the engine's thread on the core of a client that submits one long job at a time and sleeps on it.
// Waking another core from deep sleep takes far longer than handing this one over.
class Seat {
 public:
  // Call it after each launch. `core` is what the queue's client offers, counted from 1, or else 0.
  void note_launch(const void* queue, std::uint32_t core);

  // For a thread that the engine's has started, which would else share its core.
  static void leave();

 private:
  const void* queue_ = nullptr;
  std::uint32_t streak_ = 0;
  std::uint32_t core_ = 0;
};

}  // namespace lull::daemon
