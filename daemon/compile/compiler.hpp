#pragma once

#include <lull/signature.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "proto/source.hpp"

namespace lull::daemon {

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

  // Throws `compile_failed` with the user's file and line. `fingerprint` covers the source and its headers,
  // for drivers whose own cache would overlook a changed header.
  virtual Binary compile(const Source& source, std::string_view fingerprint) const = 0;
};

}  // namespace lull::daemon
