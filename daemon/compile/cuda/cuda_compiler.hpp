#pragma once

#include <functional>
#include <memory>
#include <string>

#include "daemon/compile/compiler.hpp"

namespace lull::daemon {

// For CUDA C++, PTX and cubins. `compute_capability` is such as 90. `assemble` makes a cubin of a user's PTX
// or throws `compile_failed`, on any thread. NVRTC is loaded when CUDA C++ first has to be compiled.
std::unique_ptr<Compiler> make_cuda_compiler(int compute_capability,
                                             std::function<std::string(const std::string& ptx)> assemble);

}  // namespace lull::daemon
