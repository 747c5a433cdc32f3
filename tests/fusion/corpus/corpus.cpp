#include "tests/fusion/corpus/corpus.hpp"

#include "tests/support/scratch.hpp"

namespace lull::test::corpus {
namespace {

constexpr const char* prelude = R"(
#include "portable.h"
__device__ inline uint self() {
  const uint block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
)";

std::vector<Case> sample_cases() {
  const auto sample = [](const std::string& name, Shape shape, std::vector<Input> inputs) {
    return Case{"sample_" + name, "#include \"" + name + ".cu\"\n", shape, std::move(inputs)};
  };
  return {
      sample("blur", grid({2, 2}, {8, 8}), {floats(256), zeros(256), value(1, 16), value(1, 16)}),
      sample("histogram", grid(2, 64), {words(256), zeros(512), value(0UL, 1024UL)}),
      sample("matmul", grid({1, 2}, {4, 4}),
             {floats(400), floats(400), zeros(400), value(1, 20), value(1, 20), value(1, 20)}),
      sample("nbody", grid(2, 32),
             {floats(256), floats(256), zeros(256), value(1, 64), real(), value(0.1F, 1.0F)}),
      // One block, since several add their sums in any order.
      sample("reduction", grid(1, 128), {floats(512), zeros(4), value(0UL, 512UL)}),
      sample("saxpy", over(300), {real(), floats(300), floats(300), value(0, 300)}),
  };
}

}  // namespace

std::string Case::whole_source() const { return language() == Language::ptx ? source : prelude + source; }

std::vector<std::string> Case::all_options() const {
  std::vector<std::string> all = options;
  if (language() == Language::cuda) all.push_back("-I" + (prefix() / "share/lull/kernels").string());
  return all;
}

void PrintTo(const Case& each, std::ostream* stream) { *stream << each.name; }

std::vector<Case> all_cases() {
  std::vector<Case> all;
  for (const auto& cases : {sample_cases(), structure_cases(), argument_cases(), arithmetic_cases(),
                            hand_written_cases(), refused_cases()})
    all.insert(all.end(), cases.begin(), cases.end());
  return all;
}

}  // namespace lull::test::corpus
