#include "proto/descriptor.hpp"

#include <fcntl.h>

#include "proto/fail.hpp"

namespace lull {

Descriptor duplicate(int fd) {
  Descriptor copy(::fcntl(fd, F_DUPFD_CLOEXEC, 0));
  if (!copy) fail_with_errno("duplicate a descriptor");
  return copy;
}

}  // namespace lull
