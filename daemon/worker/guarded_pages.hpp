#pragma once

#include <span>

#include "proto/shared_memory.hpp"

namespace lull::daemon {

// Shared memory between unmapped gaps. A CPU kernel that runs past its end then faults, and so cannot spoil
// memory that will outlive the crash.
class GuardedPages {
 public:
  // It does not need `memory` afterwards.
  explicit GuardedPages(const SharedMemory& memory);
  GuardedPages(const GuardedPages&) = delete;
  ~GuardedPages();

  std::span<std::byte> pages() const { return pages_; }

 private:
  std::span<std::byte> pages_;
};

}  // namespace lull::daemon
