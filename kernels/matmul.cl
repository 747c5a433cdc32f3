// c = a * b, for a of m x k, b of k x n and c of m x n, all stored row by row.
//
// A block computes a square tile of c from strips of a and b that it stages in shared memory, and each of its
// work-items keeps a 4 x 4 patch in registers. Any number of work-items will do; the best is one for each
// patch, in blocks of 256.
//
//   lull run matmul.cl --over 65536 in:a.npy in:b.npy out:c.npy:1024x1024 1024 1024 1024
#include "portable.h"

#define PATCH 4
#define MAX_SIDE 16  // patches along the side of a tile
#define DEPTH 16     // of a strip, along k
// The padding spreads a column over the banks of shared memory, and keeps rows aligned for wide loads.
#define PITCH (MAX_SIDE * PATCH + 4)

FUNCTION float element_or_zero(GLOBAL const float* matrix, int rows, int columns, long row, long column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0.0f;
}

KERNEL void matmul(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c, int m, int n, int k) {
  SHARED float a_strip[DEPTH][PITCH] __attribute__((aligned(16)));
  SHARED float b_strip[DEPTH][PITCH] __attribute__((aligned(16)));
  const uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
  const uint items = get_local_size(0) * get_local_size(1);
  const long block = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  const long blocks = get_num_groups(0) * get_num_groups(1);

  // A small block takes small tiles. Work-items beyond the last patch only help to load.
  uint side = MAX_SIDE;
  while (side * side > items) side /= 2;
  const bool has_patch = item < side * side;
  const uint patch_row = item / side * PATCH, patch_column = item % side * PATCH;
  const uint span = side * PATCH;
  const long tiles_across = ((long)n + span - 1) / span, tiles_down = ((long)m + span - 1) / span;

  for (long tile = block; tile < tiles_across * tiles_down; tile += blocks) {
    const long top = tile / tiles_across * span, left = tile % tiles_across * span;
    float sums[PATCH][PATCH] = {{0}};

    for (long front = 0; front < k; front += DEPTH) {
      for (uint i = item; i < span * DEPTH; i += items) {
        a_strip[i % DEPTH][i / DEPTH] = element_or_zero(a, m, k, top + i / DEPTH, front + i % DEPTH);
        b_strip[i / span][i % span] = element_or_zero(b, k, n, front + i / span, left + i % span);
      }
      block_barrier();

      if (has_patch) {
#pragma unroll
        for (int depth = 0; depth < DEPTH; ++depth)
          for (int y = 0; y < PATCH; ++y)
            for (int x = 0; x < PATCH; ++x)
              sums[y][x] += a_strip[depth][patch_row + y] * b_strip[depth][patch_column + x];
      }
      block_barrier();
    }

    for (int y = 0; y < PATCH; ++y)
      for (int x = 0; x < PATCH; ++x) {
        const long row = top + patch_row + y, column = left + patch_column + x;
        if (has_patch && row < m && column < n) c[row * n + column] = sums[y][x];
      }
  }
}
