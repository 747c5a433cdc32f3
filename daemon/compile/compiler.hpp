#pragma once

#include <cstdint>
#include <lull/signature.hpp>
#include <string>
#include <vector>

#include "proto/fail.hpp"
#include "proto/source.hpp"

namespace lull::daemon {

struct Snapshot;

// A compiled program, ready for `Device::load`.
struct Binary {
  std::string image;
  std::string ptx;  // what a CUDA image was made from; empty for a cubin that came as one
  std::vector<Signature> kernels;
  std::string log;
  std::vector<std::string> nvrtc_options;  // empty unless NVRTC assembled the image
  // For each kernel, why its results may depend on the block size, or nothing if they cannot.
  std::vector<std::string> block_ties;

  std::string block_tie(std::size_t kernel) const {
    return kernel < block_ties.size() ? block_ties[kernel] : "it came as a cubin, which lull cannot read";
  }
};

// A kernel rewritten so that one launch runs many jobs of one shape. Its only parameter is a table with a row
// of arguments for each job, passed by value. Launch it with the jobs' grid, and `grid_z` times the count of
// jobs along z.
struct FusedKernel {
  std::string image;
  std::string symbol;
  std::vector<std::uint32_t> offsets;  // of each parameter in a row
  std::vector<std::uint32_t> sizes;
  std::uint32_t row_bytes = 0;
  std::uint32_t rows = 0;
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

  // The table takes at most `table_bytes`. Throws `invalid_argument` with the reason, in words for users, why
  // the kernel must be launched plainly.
  virtual FusedKernel fuse(const Binary& /*binary*/, const Signature& /*kernel*/, std::uint32_t /*grid_z*/,
                           std::uint32_t /*table_bytes*/) const {
    fail(ErrorCode::invalid_argument, "only CUDA kernels are fused");
  }
};

}  // namespace lull::daemon
