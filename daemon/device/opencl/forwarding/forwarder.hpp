#pragma once

#include "daemon/device/forwarder.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

// `context` must outlive it.
std::unique_ptr<Forwarder> make_forwarder(const Context& context);

}  // namespace lull::daemon::opencl
