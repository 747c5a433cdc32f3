// Which kernels may have their block size changed.
#include "daemon/compile/opencl/block_ties.hpp"

#include "daemon/compile/cuda/spills.hpp"
#include "tests/compile/compilers.hpp"

namespace lull::test {
namespace {

using testing::HasSubstr;

class BlockTies : public Compiling {
 protected:
  std::string opencl_tie(const std::string& text, std::vector<std::string> options = {}) const {
    const auto snapshot = daemon::take_snapshot(source(Language::opencl, text, std::move(options)));
    return daemon::opencl::find_block_ties(snapshot, std::vector{Signature{"k", "k"}}).at(0);
  }
};

TEST_F(BlockTies, OpenclKernelsAreJudgedByWhatTheyReach) {
  EXPECT_EQ(opencl_tie(R"(
      #define WAIT barrier(0)
      int lane(void) { return get_local_id(0); }
      kernel void other(global int* a) { WAIT; *a = lane(); }
      kernel void k(global int* a) { a[get_global_id(0)] = get_global_size(0); /* no barrier */ })"),
            "");
  EXPECT_EQ(opencl_tie("kernel void k(global int* a) { *a = N; }", {"-DN=get_num_groups(0)"}),
            "it uses `get_num_groups`");
}

TEST_F(BlockTies, NoWayOfWritingHidesAnOpenclTie) {
  write("body.h", "if (a) { *a = get_local_id(0); }");
  for (const char* text : {
           "kernel void k(local int* a) {}",
           "kernel void k(global int* a) { atomic_inc(a); }",
           "kernel void k(global int* a) { *a = sub_group_any(1); }",
           "int g() { return get_local_size(0); } int f() { return g(); } kernel void k() { f(); }",
           "#define ID(of) get_lo##of##_id(0)\nkernel void k(global int* a) { *a = ID(cal); }",
           "#define MAKE(name) kernel void name(global int* a)\nMAKE(k) { barrier(0); }",
           "#define f k\nkernel void f(global int* a) { barrier(0); }",
           "kernel __attribute__((vec_type_hint(int))) void k(global int* a) { barrier(0); }",
           "kernel void k(global int* a) { barr\\\nier(0); }",
           "kernel void k(global int* a) {\n#include \"body.h\"\n}",
           "kernel void k() {\n#if 0\n}\n#endif\nif (1) { barrier(0); }\n#if 0\n{\n#endif\n}",
           "#define __CUDACC__\n#ifdef __CUDACC__\n#define N barrier(0)\n#endif\nkernel void k() { N; }",
       })
    EXPECT_NE(opencl_tie(text), "") << text;
}

TEST_F(BlockTies, CudaKernelsMayUseOnlyTheGlobalIndexAndSize) {
  if (!LULL_HAS_CUDA) GTEST_SKIP() << "lull is built without CUDA";
  const daemon::Binary binary = compile_with(all_toolchains().back(), source(Language::cuda, R"(
      #define K(name, ...) extern "C" __global__ void name(float* a, int n) { \
        const int i = blockIdx.x * blockDim.x + threadIdx.x; __VA_ARGS__; }
      __device__ __noinline__ int lane() { return threadIdx.x; }
      __device__ __noinline__ float twice(float x) { return 2 * x; }
      K(free_plain, if (i < n) a[i] = sinf(a[i]))
      K(free_wide, a[size_t(blockIdx.y) * blockDim.y + threadIdx.y] = i)
      K(free_stride, for (int j = i; j < n; j += blockDim.x * gridDim.x) a[j] = twice(a[j]))
      K(tied_thread, a[i] = threadIdx.x)
      K(tied_block, a[i] = blockIdx.x)
      K(tied_start, a[i] = blockIdx.x * blockDim.x)
      K(tied_constant, a[blockIdx.x * 256 + threadIdx.x] = 1)
      K(tied_axes, a[blockIdx.x * blockDim.x + threadIdx.y] = 1)
      K(tied_callee, a[i] = lane())
      K(tied_shared, __shared__ float s[9]; s[i % 9] = 1; a[i] = s[n])
      K(tied_barrier, a[i] = 1; __syncthreads(); a[i] += a[n])
      K(tied_warp, a[i] = __shfl_xor_sync(~0U, a[i], 1))
      K(tied_atomic, atomicAdd(a, 0.1f * i))
      K(tied_print, printf("%d", i)))",
                                                                             {"-DLULL_TUNE"}));
  ASSERT_EQ(binary.kernels.size(), 14U);
  for (std::size_t index = 0; index < binary.kernels.size(); ++index)
    EXPECT_EQ(binary.block_tie(index).empty(), binary.kernels[index].name.starts_with("free"))
        << binary.kernels[index].name << ": " << binary.block_tie(index);
  EXPECT_THAT(daemon::Binary().block_tie(0), HasSubstr("cubin"));
}

TEST(Spills, AreReadFromTheKernelsOwnRemarks) {
  const std::string remarks =
      "ptxas info    : Function properties for k2\n"
      "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\nptxas info    : Used 8 registers\n"
      "ptxas info    : Function properties for k\n"
      "    96 bytes stack frame, 88 bytes spill stores, 92 bytes spill loads\nptxas info    : Used 24 "
      "registers\n";
  const auto spills = daemon::cuda::read_spills(remarks, "k").value_or(daemon::cuda::Spills());
  EXPECT_EQ(std::pair(spills.stored_bytes, spills.registers), std::pair(88U, 24U));
  EXPECT_FALSE(daemon::cuda::read_spills(remarks, "k3"));
}

}  // namespace
}  // namespace lull::test
