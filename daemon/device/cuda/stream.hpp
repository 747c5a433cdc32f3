#pragma once

#include "daemon/device/cuda/driver.hpp"
#include "daemon/device/device.hpp"

namespace lull::daemon::cuda {

// `idle_kernel` does nothing and has no parameters.
std::unique_ptr<Stream> make_stream(std::atomic<std::uint64_t>& completion_word, CUfunction idle_kernel);

}  // namespace lull::daemon::cuda
