#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <memory>

#include "proto/fail.hpp"

namespace lull::daemon {

// Counts the clients. Whoever only asks for the status, or for a stop, needs no seat.
class Seats {
 public:
  using Seat = std::shared_ptr<const void>;

  // Throws `out_of_memory` if `most` are taken.
  Seat take(std::uint64_t most) const {
    // A client's socket, its process, and its share of the workers.
    constexpr rlim_t descriptors_for_each = 3;
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    const std::uint64_t taken = token_.use_count() - 1;
    if (taken >= std::min<std::uint64_t>(most, files.rlim_cur / descriptors_for_each))
      fail(ErrorCode::out_of_memory, "the daemon has {} clients, which is its limit; end some, or raise {}",
           taken, taken >= most ? "limits.clients in its settings" : "its limit on open files");
    return token_;
  }

 private:
  Seat token_ = std::make_shared<char>();
};

}  // namespace lull::daemon
