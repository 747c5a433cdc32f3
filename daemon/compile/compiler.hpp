#pragma once

#include <lull/signature.hpp>
#include <string>
#include <vector>

#include "proto/source.hpp"

namespace lull::daemon {

struct Snapshot;

// A compiled program, ready for `Device::load`.
struct Binary {
  std::string image;
  std::string ptx;  // what a CUDA image was made from; empty for a cubin that came as one
  std::vector<Signature> kernels;
  std::string log;
};

// Turns sources into binaries for one device. Any thread may call it, and it never holds up the device's
// jobs.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // Changes whenever a source could compile to another binary: the compiler, its version and the chip.
  virtual std::string identity(Language language) const = 0;

  // Throws `compile_failed` with the user's file and line, or `invalid_argument` for a bad option.
  virtual Binary compile(const Snapshot& source) const = 0;
};

}  // namespace lull::daemon
