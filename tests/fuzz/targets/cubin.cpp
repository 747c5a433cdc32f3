#include "daemon/compile/cuda/cubin.hpp"

#include "tests/fuzz/compiled_samples.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

void decode(std::string_view input) {
  for (const Signature& kernel : daemon::cuda::read_cubin_signatures(input, "k.cubin", sample_chip))
    for (const Parameter& parameter : kernel.parameters)
      require(parameter.kind != Parameter::Kind::value || parameter.type.size, "a value has a size");
  daemon::cuda::cubin_keeps_state(input);
}

Inputs seeds() {
  Inputs all;
  for (const daemon::Binary& binary : compiled_samples()) all.push_back(binary.image);
  return all;
}

const Target target("cubin", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
