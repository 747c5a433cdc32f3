#pragma once

#include <memory>

#include "client/opencl/object.hpp"

namespace lull::icd {

// A value that a forked child makes anew, since the parent's may be locked and its threads are gone.
template <class T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  ~PerProcess() {
    if (Slot* slot = slot_; is_ours(slot)) delete slot;
  }

  T& get() {
    for (Slot* slot = slot_;;) {
      if (is_ours(slot)) return slot->value;
      if (auto fresh = std::make_unique<Slot>(); slot_.compare_exchange_strong(slot, fresh.get()))
        return fresh.release()->value;
    }
  }

 private:
  struct Slot {
    const std::uint32_t forks_at_birth = forks;
    T value;
  };

  static bool is_ours(const Slot* slot) { return slot && slot->forks_at_birth == forks; }

  std::atomic<Slot*> slot_ = nullptr;
};

}  // namespace lull::icd
