// Lets one kernel source compile as OpenCL C and as CUDA C++.
#ifndef LULL_PORTABLE_H
#define LULL_PORTABLE_H

#ifdef __CUDACC__

#define KERNEL extern "C" __global__
#define FUNCTION __device__ inline
#define GLOBAL
#define SHARED __shared__
#define SHARED_POINTER

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define LULL_AXIS(vector, axis) ((size_t)((axis) == 0 ? vector.x : (axis) == 1 ? vector.y : vector.z))
FUNCTION size_t get_local_id(int axis) { return LULL_AXIS(threadIdx, axis); }
FUNCTION size_t get_local_size(int axis) { return LULL_AXIS(blockDim, axis); }
FUNCTION size_t get_group_id(int axis) { return LULL_AXIS(blockIdx, axis); }
FUNCTION size_t get_num_groups(int axis) { return LULL_AXIS(gridDim, axis); }
FUNCTION size_t get_global_id(int axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
FUNCTION size_t get_global_size(int axis) { return get_num_groups(axis) * get_local_size(axis); }

#define block_barrier() __syncthreads()
#define atomic_add atomicAdd
FUNCTION void atomic_add_float(float* total, float amount) { atomicAdd(total, amount); }
FUNCTION void atomic_add_ulong(ulong* total, uint amount) { atomicAdd((unsigned long long*)total, amount); }

#else

#define KERNEL __kernel
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define SHARED_POINTER __local

#define block_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// OpenCL 1.2 promises atomics on 32-bit integers only, so these two are built from those.
FUNCTION void atomic_add_float(GLOBAL float* total, float amount) {
  volatile GLOBAL uint* bits = (volatile GLOBAL uint*)total;
  uint expected, seen = *bits;
  do {
    expected = seen;
    seen = atomic_cmpxchg(bits, expected, as_uint(as_float(expected) + amount));
  } while (seen != expected);
}

// The carry lands after the low half, so read the total only when the kernel has ended.
FUNCTION void atomic_add_ulong(GLOBAL ulong* total, uint amount) {
  volatile GLOBAL uint* halves = (volatile GLOBAL uint*)total;
  if (atomic_add(&halves[0], amount) > UINT_MAX - amount) atomic_inc(&halves[1]);
}

#endif
#endif
