#include "daemon/device/opencl/completion_word.hpp"

#include <numeric>

namespace lull::daemon::opencl {
namespace {

using Low = std::uint16_t;
constexpr std::size_t low_count = 1 << 16;
constexpr std::size_t page_bytes = 4096;

std::size_t offset_in_page(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % page_bytes;
}

Owned<cl_mem> new_numbers(const Context& context) {
  std::vector<Low> numbers(low_count + sizeof(std::uint64_t) / sizeof(Low));
  std::iota(numbers.begin(), numbers.end(), 0);
  return create("allocate device memory", driver().clCreateBuffer, context.handle.get(), CL_MEM_COPY_HOST_PTR,
                numbers.size() * sizeof(Low), numbers.data());
}

}  // namespace

CompletionWord::CompletionWord(const Context& context, std::atomic<std::uint64_t>& word)
    : word_(word),
      page_(context, {reinterpret_cast<std::byte*>(&word) - offset_in_page(&word), page_bytes}),
      numbers_(new_numbers(context)) {
  // Or it would be moved to the device at its first use, which waits.
  cl_event moved = nullptr;
  cl_mem numbers = numbers_.get();
  check(driver().clEnqueueCopyBuffer(context.chores.get(), numbers, numbers, 0, low_count * sizeof(Low),
                                     sizeof(std::uint64_t), 0, nullptr, &moved),
        "allocate device memory");
  context.finish_chore(moved);
}

void CompletionWord::write(cl_command_queue queue, std::uint64_t value) {
  static_assert(std::endian::native == std::endian::little);
  const bool carries = word_ / low_count != value / low_count;
  const std::size_t from = (carries ? low_count : value % low_count) * sizeof(Low);
  if (carries)
    check(driver().clEnqueueFillBuffer(queue, numbers_.get(), &value, sizeof value, from, sizeof value, 0,
                                       nullptr, nullptr),
          "mark a batch");
  check(driver().clEnqueueReadBuffer(queue, numbers_.get(), CL_FALSE, from,
                                     carries ? sizeof value : sizeof(Low),
                                     page_.pinned() + offset_in_page(&word_), 0, nullptr, nullptr),
        "mark a batch");
}

}  // namespace lull::daemon::opencl
