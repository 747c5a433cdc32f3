#include "daemon/compile/cuda/mangled_names.hpp"

#include "daemon/compile/cuda/machine_parameter.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

using namespace daemon::cuda;

// As a symbol, and as the name of a type.
void decode(std::string_view input) {
  Signature kernel{.symbol = std::string(input)};
  kernel.parameters.assign(2, machine_parameter(Scalar::untyped, 8));
  apply_symbol(kernel);
  for (const std::string& type : final_list(input))
    apply_type(type, kernel.parameters.emplace_back(machine_parameter(Scalar::untyped, 8)));
  for (const Parameter& parameter : kernel.parameters)
    require(parameter.kind == Parameter::Kind::pointer || parameter.type.size == 8, "a value keeps its size");
}

Inputs seeds() {
  return {"_Z5saxpyPKf6float2", "_ZN12_GLOBAL__N_11kILi3EdEEvPVT0_S1_", "_Z1k4dim3PFvifE",
          "probe<void (*)(unsigned long const*, a::b<int, 2>), double4_32a>"};
}

const Target target("mangled_names", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
