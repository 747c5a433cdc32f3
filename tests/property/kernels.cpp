#include "tests/property/kernels.hpp"

#include <algorithm>

namespace lull::test {
namespace {

// Each strides over its words, so that any shape suits any count.
constexpr std::string_view source = R"(
#define THREAD ((uint)(get_local_id(1) * get_local_size(0) + get_local_id(0)))
#define THREADS ((uint)(get_local_size(0) * get_local_size(1)))
#define BLOCK ((uint)((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)))
#define BLOCKS ((uint)(get_num_groups(0) * get_num_groups(1) * get_num_groups(2)))
#define EACH(i, count) for (uint i = BLOCK * THREADS + THREAD; i < (count); i += BLOCKS * THREADS)

KERNEL void advance(GLOBAL uint* to, uint first, uint count, uint salt) {
  EACH(i, count) to[first + i] = to[first + i] * FACTOR + salt;
}

KERNEL void fill(GLOBAL uint* to, uint first, uint count, uint salt) {
  EACH(i, count) to[first + i] = salt + i * FACTOR;
}

KERNEL void combine(uint salt, GLOBAL const uint* from, GLOBAL uint* to, uint first, uint count) {
  EACH(i, count) to[first + i] = to[first + i] * FACTOR + 2 * from[i] + salt;
}

typedef struct { uchar low; ulong wide; uint count; } Seal;

// The launch's shape shows in the result.
KERNEL void stamp(GLOBAL uint* to, uint first, Seal seal) {
  uint place = (uint)(get_group_id(0) + 3 * get_group_id(1) + 5 * get_group_id(2) + 7 * get_num_groups(0) +
                      11 * get_local_id(1));
  EACH(i, seal.count) to[first + i] = to[first + i] * FACTOR + seal.low + (uint)(seal.wide >> 24) + place;
}

KERNEL void rotate_tiles(GLOBAL uint* to, uint first, uint count, uint salt) {
  SHARED uint tile[32];
  for (uint start = BLOCK * 32; start < count; start += BLOCKS * 32) {
    uint i = start + THREAD;
    tile[THREAD] = i < count ? to[first + i] : 0;
    block_barrier();
    if (i < count) to[first + i] = tile[THREAD] * FACTOR + 2 * tile[(THREAD + 1) % 32] + salt;
    block_barrier();
  }
}

KERNEL void tally(uint salt, GLOBAL const uint* from, GLOBAL uint* to, uint first, uint count) {
  uint sum = 0;
  EACH(i, count) sum += from[i] * FACTOR + salt;
  atomic_add(&to[first], sum);
}

// One thread, which reads at its start and writes at its end.
KERNEL void dawdle(GLOBAL uint* to, uint first, uint turns, uint salt) {
  if (BLOCK || THREAD) return;
  uint before = to[first], state = turns;
  for (uint turn = 0; turn < turns; ++turn) state = state * state + 1013904223u;
  to[first] = before * FACTOR + salt + (state == 0x12345678u);  // which it is not
}
)";

Word place_of(const Shape& shape, Word index) {
  const Word across = shape.items[0] / shape.block[0];
  const Word down = shape.items[1] / shape.block[1];
  const Word block = index / block_threads % (across * down * shape.items[2]);
  return block % across + 3 * (block / across % down) + 5 * (block / across / down) + 7 * across +
         11 * (index % block_threads / shape.block[0]);
}

void rotate_tiles(Word* to, Word count, Word factor, Word salt) {
  for (Word start = 0; start < count; start += block_threads) {
    std::array<Word, block_threads> tile{};
    const Word size = std::min(block_threads, count - start);
    std::copy_n(to + start, size, tile.begin());
    for (Word i = 0; i < size; ++i)
      to[start + i] = tile[i] * factor + 2 * tile[(i + 1) % block_threads] + salt;
  }
}

}  // namespace

const char* name_of(Operation operation) {
  return std::array{"advance", "fill", "combine", "stamp", "rotate_tiles", "tally", "dawdle"}.at(
      std::size_t(operation));
}

bool has_input(Operation operation) {
  return operation == Operation::combine || operation == Operation::tally;
}

bool needs_full_blocks(Operation operation) {
  return operation == Operation::stamp || operation == Operation::rotate;
}

Seal seal_of(const Launch& launch) {
  return {std::uint8_t(launch.salt >> 3), std::uint64_t(launch.salt) << 24, launch.to.count};
}

std::string kernel_source(Word factor) {
  return "#define FACTOR " + std::to_string(factor) + "u" + std::string(source);
}

void imitate(const Launch& launch, Word factor, const Word* from, Word* to) {
  const Word salt = launch.salt;
  const auto each = [&](auto new_value) {
    for (Word i = 0; i < launch.to.count; ++i) to[i] = new_value(i);
  };
  switch (launch.operation) {
    case Operation::advance:
    case Operation::dawdle:
      return each([&](Word i) { return to[i] * factor + salt; });
    case Operation::fill:
      return each([&](Word i) { return salt + i * factor; });
    case Operation::combine:
      return each([&](Word i) { return to[i] * factor + 2 * from[i] + salt; });
    case Operation::stamp:
      return each(
          [&](Word i) { return to[i] * factor + seal_of(launch).low + salt + place_of(launch.shape, i); });
    case Operation::rotate:
      return rotate_tiles(to, launch.to.count, factor, salt);
    case Operation::tally:
      for (Word i = 0; i < launch.from.count; ++i) *to += from[i] * factor + salt;
  }
}

}  // namespace lull::test
