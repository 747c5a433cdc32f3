#pragma once

#include <lull/signature.hpp>
#include <optional>
#include <string_view>

namespace lull::daemon {

// The built-in scalar or vector that OpenCL C or CUDA C++ calls so, such as "unsigned int" or "float4". The
// size is without padding.
std::optional<Type> number_type(std::string_view name);

}  // namespace lull::daemon
