#include "tests/fuzz/compiled_samples.hpp"

#include "daemon/compile/cuda/cuda_compiler.hpp"
#include "daemon/compile/snapshot.hpp"

namespace lull::fuzz {
namespace {

constexpr const char* arithmetic = R"(
struct Pair { float a; double b; };
__device__ __noinline__ float twice(float x) { return x * x + 2; }
__global__ void k(float* out, Pair pair, char count) {
  float sum = pair.a;
  for (int i = 0; i < count; ++i) sum = sum * out[i] + twice(pair.b);
  out[blockIdx.z + gridDim.z] = sum;
})";

constexpr const char* memory = R"(
__device__ int counter;
extern "C" __global__ void __launch_bounds__(64) k(int* out, long size) {
  __shared__ int tile[64];
  tile[threadIdx.x] = size;
  __syncthreads();
  atomicAdd(out, tile[63 - threadIdx.x]);
}
__global__ void other() { ++counter; })";

std::vector<daemon::Binary> compile_all() {
  std::vector<daemon::Binary> binaries;
  try {
    for (const char* text : {arithmetic, memory})
      binaries.push_back(daemon::make_cuda_compiler(sample_chip, nullptr)
                             ->compile(daemon::take_snapshot({text, Language::cuda, "k.cu", "/"})));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::no_device) throw;
  }
  return binaries;
}

}  // namespace

const std::vector<daemon::Binary>& compiled_samples() {
  static const std::vector<daemon::Binary> binaries = compile_all();
  return binaries;
}

}  // namespace lull::fuzz
