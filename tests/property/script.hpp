// A client's whole life as plain data, which can be run, modelled and printed.
#pragma once

#include <cstdint>
#include <lull/queue.hpp>
#include <string>
#include <variant>
#include <vector>

namespace lull::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;

// A script has numbered arrays and queues. To make one anew drops the one that had its number.
inline constexpr std::size_t array_count = 8;
inline constexpr std::size_t queue_count = 5;
// These two are given to a script, so that several can share them.
inline constexpr std::size_t given_ordered_queue = 0;
inline constexpr std::size_t given_unordered_queue = 1;
inline constexpr std::size_t given_queues = 2;

struct Slice {
  std::size_t array = 0;
  Word first = 0;
  Word count = 0;

  Word end() const { return first + count; }
  bool overlaps(const Slice& other) const {
    return array == other.array && count && other.count && first < other.end() && other.first < end();
  }
};

enum class Storage { buffer, host_array, vector };

struct NewArray {
  std::size_t array;
  Storage storage;
  Word count;
};

struct NewQueue {
  std::size_t queue;
  QueueOptions options;
};

// Programs differ in their factor, so that one cannot stand in for another with the same id.
inline constexpr Word first_factor = 31;
struct NewProgram {
  Word factor;
};

// The kernels of kernels.cpp.
enum class Operation { advance, fill, combine, stamp, rotate, tally, dawdle };

struct Launch {
  enum class Way { submit, try_submit, call };

  Operation operation{};
  Way way = Way::submit;
  std::size_t queue = 0;
  Shape shape;
  Slice to;
  Slice from;                 // empty unless the kernel has an input
  bool passes_whole = false;  // the kernel gets the whole of `to`'s array, and an index
  Word salt = 0;
};

struct Copy {
  std::size_t queue;
  Slice from;
  Slice to;
};

// A job is known by the number of its step.
struct After {
  std::size_t queue;
  std::size_t job;
};

struct WaitForJob {
  enum class Way { wait, wait_for, done };

  std::size_t job;
  Way way;
};

struct WaitForQueue {
  std::size_t queue;
};

struct WaitForMemory {
  Slice slice;
};

// One that is direct goes by the address, and relies on the waits before it.
struct Write {
  Slice to;
  Word salt;
  bool is_direct;
};

struct Read {
  Slice from;
  bool is_direct;
};

using Step = std::variant<NewArray, NewQueue, NewProgram, Launch, Copy, After, WaitForJob, WaitForQueue,
                          WaitForMemory, Write, Read>;
using Script = std::vector<Step>;

// One numbered line for each step, less the middle of long runs of jobs.
std::string describe(const Script& script);
// The last few steps before `step` that wrote to this part of an array.
std::string describe_writers(const Script& script, std::size_t step, const Slice& part);

}  // namespace lull::test
