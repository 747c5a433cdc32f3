// y = a * x + y, with one work-item for each element.
//
//   lull run saxpy.cl --over 1000000 2.0 in:x.npy inout:y.npy:result.npy 1000000
#include "portable.h"

KERNEL void saxpy(float a, GLOBAL const float* x, GLOBAL float* y, int n) {
  const long i = get_global_id(0);
  // CUDA rounds a launch up to whole blocks, so there may be more work-items than elements.
  if (i < n) y[i] = a * x[i] + y[i];
}
