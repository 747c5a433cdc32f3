#pragma once

#include <optional>
#include <string_view>

#include "proto/opencl.pb.h"

namespace lull::remote {

// The binaries that programs get: a mark, a checksum, and then the driver's image with all that is known of
// it.
std::string to_container(const wire::cl::Program& program);
std::optional<wire::cl::Program> from_container(std::string_view binary);

}  // namespace lull::remote
