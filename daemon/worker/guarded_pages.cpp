#include "daemon/worker/guarded_pages.hpp"

#include <sys/mman.h>

#include "proto/fail.hpp"

namespace lull::daemon {
namespace {

constexpr std::size_t guard_bytes = 64 << 20;

void unmap(std::span<std::byte> pages) {
  ::munmap(pages.data() - guard_bytes, pages.size() + 2 * guard_bytes);
}

}  // namespace

GuardedPages::GuardedPages(const SharedMemory& memory) {
  void* const reserved = ::mmap(nullptr, memory.size() + 2 * guard_bytes, PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) fail_with_errno("map shared memory");
  pages_ = {static_cast<std::byte*>(reserved) + guard_bytes, memory.size()};
  // With an old size of 0, this maps the same pages a second time.
  if (::mremap(memory.data(), 0, memory.size(), MREMAP_MAYMOVE | MREMAP_FIXED, pages_.data()) != MAP_FAILED)
    return;
  unmap(pages_);
  fail_with_errno("map shared memory");
}

GuardedPages::~GuardedPages() { unmap(pages_); }

}  // namespace lull::daemon
