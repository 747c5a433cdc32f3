#include "client/src/access.hpp"
#include "client/src/transfer.hpp"

namespace lull {
namespace {

void check_size(const Memory& memory, std::size_t bytes) {
  if (bytes != memory.size_bytes())
    fail(ErrorCode::invalid_argument,
         "cannot copy between {} bytes of ordinary memory and {} bytes of lull's; slice one to match", bytes,
         memory.size_bytes());
}

}  // namespace

void Memory::refuse_slice(std::size_t first, std::size_t count) const {
  fail(ErrorCode::invalid_argument, "cannot slice {} elements from element {} of {}", count, first, size_);
}

void Memory::write_bytes(std::span<const std::byte> from) const {
  check_size(*this, from.size());
  write_span(detail::Access::span(*this), from.data());
}

void Memory::read_bytes(std::span<std::byte> to) const {
  check_size(*this, to.size());
  read_span(detail::Access::span(*this), to.data());
}

void Memory::wait() const {
  const detail::Span span = detail::Access::span(*this);
  if (!span.allocation) return;
  span.allocation->wait_for_conflicts(span.offset, span.bytes, true);
  span.check();
}

}  // namespace lull
