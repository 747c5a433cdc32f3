#pragma once

#include "daemon/device/cuda/chains.hpp"
#include "daemon/device/cuda/green_context.hpp"

namespace lull::daemon::cuda {

// `idle_kernel` does nothing. It and `chains` must outlive the stream.
std::unique_ptr<Stream> make_stream(std::atomic<std::uint64_t>& completion_word, CUfunction idle_kernel,
                                    Chains& chains, bool is_urgent,
                                    std::shared_ptr<GreenContext> share = nullptr);

}  // namespace lull::daemon::cuda
