// In a context with several devices, a memory object has a copy on each, and moves through the host to where
// a command needs it. It moves whole, so that devices may write different parts of it in any order. The
// content of CL_MEM_USE_HOST_PTR comes the same way, at its first use.
#pragma once

#include <functional>
#include <optional>

#include "client/opencl/memory.hpp"

namespace lull::icd {

class Queue;

struct Access {
  Memory* memory;
  bool writes;
};

// Makes a command's job. Unless it may wait, it returns nothing where it would have to.
using Work = std::function<std::optional<remote::Job>(bool may_wait)>;

// Runs `work` while the content of all that it accesses is on the queue's device.
std::optional<remote::Job> run_claimed(const Queue& queue, std::span<const Access> accesses, bool may_wait,
                                       const Work& work);

}  // namespace lull::icd
