// The requests of opencl.proto, which come and go as bytes.
#pragma once

#include "daemon/worker/tenancy.hpp"

namespace lull::daemon {

// Whether it may take as long as a compile. This does not parse it.
bool is_about_a_program(std::string_view request);

// Blocks.
std::string perform_forwarded(Tenancy& tenancy, const std::string& bytes, Descriptor descriptor);

}  // namespace lull::daemon
