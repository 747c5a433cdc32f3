#pragma once

#include "daemon/device/opencl/memory.hpp"

namespace lull::daemon::opencl {

// OpenCL has no command that writes a number to the host, so the device copies it there from its own memory.
class CompletionWord {
 public:
  // `word` must outlive it, on a page that may be pinned.
  CompletionWord(const Context& context, std::atomic<std::uint64_t>& word);

  // Has the queue write `value`, which must be no less than the word will be by then.
  void write(cl_command_queue queue, std::uint64_t value);

 private:
  std::atomic<std::uint64_t>& word_;
  Buffer page_;
  Owned<cl_mem> numbers_;  // all of 16 bits, and behind them room for one whole word
};

}  // namespace lull::daemon::opencl
