#pragma once

#include "daemon/device/device.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

std::unique_ptr<Stream> make_stream(const Context& context, std::atomic<std::uint64_t>& completion_word,
                                    cl_uint priority = 0);

}  // namespace lull::daemon::opencl
