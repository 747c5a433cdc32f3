#pragma once

#include "proto/clock.hpp"

namespace lull::daemon {

// What a device's queues have been doing. Under OpenCL the device writes a completion word by a copy, and
// while that waits for its kernel, other queues' copies wait too.
class Traffic {
 public:
  void note(const void* queue, bool is_copy, TimePoint now) {
    commands_.note(queue, now);
    if (is_copy) copies_.note(queue, now);
  }

  // Whether such a write behind `work` is unlikely to be in another queue's way.
  bool has_room_for_a_word(const void* queue, Duration work, TimePoint now) const {
    constexpr Duration memory = 2s;
    constexpr Duration brief = 500us;
    return now - (work <= brief ? copies_ : commands_).last_beside(queue) > memory;
  }

 private:
  class Latest {
   public:
    void note(const void* queue, TimePoint now) {
      before_ = last_beside(queue);
      queue_ = queue;
      at_ = now;
    }
    TimePoint last_beside(const void* queue) const { return queue == queue_ ? before_ : at_; }

   private:
    const void* queue_ = nullptr;
    TimePoint at_;
    TimePoint before_;  // of any other queue
  };

  Latest commands_;
  Latest copies_;
};

}  // namespace lull::daemon
