// Adds the sum of x to *total. The blocks share out the input, so any number of work-items will do.
// They finish in no fixed order, so the last bits of the sum may differ from run to run.
//
//   lull run reduction.cl --over 262144 in:x.npy out:total.npy:1 1000000
#include "portable.h"

#define CHUNK 16384  // elements that a block takes at a time
#define SLOTS 256    // a power of two

// Every work-item of the block must call this. The first one gets the sum of their values.
FUNCTION float block_sum(SHARED_POINTER float* slots, float value) {
  const uint item = get_local_id(0), items = get_local_size(0);
  if (item < SLOTS) slots[item] = value;
  block_barrier();
  // In a block with more work-items than slots, the others take turns.
  for (uint first = SLOTS; first < items; first += SLOTS) {
    if (item >= first && item < first + SLOTS) slots[item - first] += value;
    block_barrier();
  }
  for (uint gap = SLOTS / 2; gap > 0; gap /= 2) {
    if (item < gap && item + gap < items) slots[item] += slots[item + gap];
    block_barrier();
  }
  return slots[0];
}

KERNEL void reduction(GLOBAL const float* x, GLOBAL float* total, ulong n) {
  SHARED float slots[SLOTS];
  const uint item = get_local_id(0), items = get_local_size(0);

  float sum = 0;
  for (ulong first = get_group_id(0) * CHUNK; first < n; first += get_num_groups(0) * CHUNK) {
    const uint count = min(n - first, (ulong)CHUNK);
    // A subtotal keeps small elements from vanishing beside a large sum.
    float subtotal = 0;
    for (uint i = item; i < count; i += items) subtotal += x[first + i];
    sum += subtotal;
    // A CPU runs work-items one after another. This keeps them all in the chunk that is in its cache.
    block_barrier();
  }

  sum = block_sum(slots, sum);
  if (item == 0 && sum != 0) atomic_add_float(total, sum);
}
