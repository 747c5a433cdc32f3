// Between ordinary memory and lull's own. None of these may have the client's lock, and all wait.
#pragma once

#include "client/src/allocation.hpp"

namespace lull::detail {

// By several threads, if that pays.
void copy_on_host(Core& core, std::byte* to, const std::byte* from, std::uint64_t bytes);

void write_span(const Span& to, const std::byte* from);
void read_span(const Span& from, std::byte* to);

// Takes a buffer to another back end, unless a kernel has used it.
void move_buffer(Allocation& buffer, Session& target);

// Throws if the job failed.
bool wait_for(const Ticket& ticket, TimePoint deadline = never);
// Its two halves. The second does not wait.
bool wait_for_end(const Ticket& ticket, TimePoint deadline = never);
void throw_if_interrupted(const Ticket& ticket);

}  // namespace lull::detail
