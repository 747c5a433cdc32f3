#pragma once

#include "client/opencl/queue.hpp"

namespace lull::icd {

// A box in a memory object that a command may use.
struct Operand {
  Memory* memory;
  Triple origin;  // in elements
  Layout layout;

  // These check all that the specification asks of it.
  static Operand range(const Queue& queue, cl_mem buffer, std::size_t offset, std::size_t bytes);
  static Operand rectangle(const Queue& queue, cl_mem buffer, const size_t* origin, const size_t* region,
                           std::size_t row_pitch, std::size_t slice_pitch);
  static Operand pixels(const Queue& queue, cl_mem image, const size_t* origin, const size_t* region);

  remote::Location on(const Queue& queue) const;
};

// The work of a command that moves bytes between a device and the program's memory.
struct Transfer {
  Queue* queue;
  Operand operand;
  remote::HostLocation on_host;
  bool is_write;
  bool is_blocking;

  std::optional<remote::Job> operator()(bool may_wait) const;
};

}  // namespace lull::icd
