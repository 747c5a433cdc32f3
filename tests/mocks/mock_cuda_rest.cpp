#include <cuda.h>

// The header's macros turn a name into its versioned symbol.
#define LULL_QUOTE(name) #name
#define LULL_DRIVER_FUNCTION(name)                                                   \
  [[gnu::weak, gnu::visibility("default")]] int mock_##name() asm(LULL_QUOTE(name)); \
  int mock_##name() { return CUDA_SUCCESS; }

#include "cuda_functions.inc"

#undef cuEventElapsedTime
LULL_DRIVER_FUNCTION(cuEventElapsedTime)
