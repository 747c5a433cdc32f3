#pragma once

#include <functional>
#include <string>

#include "daemon/compile/compiler.hpp"

namespace lull::daemon::cuda::fusion {

// Makes a cubin of a module's header and the rest of its PTX, or throws `compile_failed`.
using Assembler = std::function<std::string(const std::string& header, const std::string& rest)>;

// See `Compiler::fuse`. `assemble` should be what made the plain image: kernels whose rounding is up to the
// assembler are refused unless it can make that image's code again.
FusedKernel fuse(const Binary& binary, const std::string& symbol, std::uint32_t grid_z,
                 std::uint32_t table_bytes, const Assembler& assemble);

}  // namespace lull::daemon::cuda::fusion
