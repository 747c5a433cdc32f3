// Adds to counts[v] how many of the n bytes have the value v. The blocks share out the input, so any number
// of work-items will do.
//
//   lull run histogram.cl --over 262144 in:FILE out:counts.npy:256 $(stat -c %s FILE)
#include "portable.h"

#define BINS 256
#define CHUNK 8192  // vectors that a block counts in shared memory before it adds them to the result

FUNCTION void count_word(SHARED_POINTER uint* bins, uint word) {
  for (int shift = 0; shift < 32; shift += 8) atomic_add(&bins[(word >> shift) & 255], 1u);
}

KERNEL void histogram(GLOBAL const uchar* bytes, GLOBAL ulong* counts, ulong n) {
  SHARED uint bins[BINS];
  const uint item = get_local_id(0), items = get_local_size(0);

  // Loads of 16 bytes are the fastest, but must be aligned. One work-item counts the bytes at either end.
  const ulong head = min(n, (ulong)(-(size_t)bytes % sizeof(uint4)));
  const ulong vector_count = (n - head) / sizeof(uint4);
  GLOBAL const uint4* vectors = (GLOBAL const uint4*)(bytes + head);
  if (get_global_id(0) == 0) {
    for (ulong i = 0; i < head; ++i) atomic_add_ulong(&counts[bytes[i]], 1);
    for (ulong i = head + vector_count * sizeof(uint4); i < n; ++i) atomic_add_ulong(&counts[bytes[i]], 1);
  }

  for (ulong first = get_group_id(0) * CHUNK; first < vector_count; first += get_num_groups(0) * CHUNK) {
    for (uint bin = item; bin < BINS; bin += items) bins[bin] = 0;
    block_barrier();

    const uint count = min(vector_count - first, (ulong)CHUNK);
    for (uint i = item; i < count; i += items) {
      const uint4 words = vectors[first + i];
      count_word(bins, words.x);
      count_word(bins, words.y);
      count_word(bins, words.z);
      count_word(bins, words.w);
    }
    block_barrier();

    for (uint bin = item; bin < BINS; bin += items)
      if (bins[bin]) atomic_add_ulong(&counts[bin], bins[bin]);
  }
}
