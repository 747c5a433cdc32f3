// A Binary as bytes, for the disk cache and for clients, who bring it to their next worker.
#pragma once

#include <optional>

#include "daemon/compile/compiler.hpp"

namespace lull::daemon {

std::string to_bytes(const Binary& binary);
std::optional<Binary> binary_from(std::string_view bytes);

}  // namespace lull::daemon
