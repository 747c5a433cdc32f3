// Two ways to tune malloc.
#pragma once

#include <malloc.h>

namespace lull::daemon {

// By itself malloc hands a job's frames back to the kernel, and the next job faults them in again.
inline void reuse_memory_of_frames() {
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

// Each queue, and each program in PoCL, has megabytes that it hardly touches. In the heap, small allocations
// would turn them resident page by page as clients come and go.
inline void keep_large_blocks_apart() { ::mallopt(M_MMAP_THRESHOLD, 256 << 10); }

}  // namespace lull::daemon
