// PTX and cubins.
#include <elf.h>

#include "daemon/compile/cuda/cubin.hpp"
#include "tests/compile/compilers.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;

const std::string ptx_head = ".version 7.8\n.target sm_80\n.address_size 64\n";

class CudaBinary : public Compiling {
 protected:
  daemon::Binary compile(Language language, std::string text, int chip = 90) const {
    return compile_with(cuda_toolchain(chip), source(language, std::move(text)));
  }

  daemon::Binary sample(int chip = 90) const {
    return compile(Language::cuda, R"(
      struct Large { char bytes[5000]; };
      __device__ int table[1 << 20];
      __device__ __noinline__ int helper(int i) { return table[i]; }
      namespace n { __global__ void mangled(const float* x, unsigned n, float3 v, Large large) {} }
      extern "C" __global__ void plain(int* out, float scale, char c, int3 v) {
        __shared__ int tile[12000];
        tile[c] = helper(c);
        __syncthreads();
        *out = tile[v.x];
      })",
                   chip);
  }
};

TEST_F(CudaBinary, VariablesAndTheHeapAreStateButConstantsAreNot) {
  const auto keeps_state = [&](const std::string& head, const std::string& body) {
    const std::string text = head + "__global__ void k(float* x, int i) {" + body + "}";
    return daemon::cuda::cubin_keeps_state(compile(Language::cuda, text).image);
  };
  EXPECT_TRUE(keeps_state("__device__ int n;", "x[n++] = 1;"));
  EXPECT_TRUE(keeps_state("__device__ int n = 5;", "x[n++] = 1;"));
  EXPECT_TRUE(keeps_state("", "static int n; x[n++] = 1;"));
  EXPECT_TRUE(keeps_state("", "*(void**)x = malloc(4);"));
  EXPECT_FALSE(keeps_state("__constant__ int c[] = {1, 2};",
                           R"(assert(i); printf("%d", i); x[0] = sinf(x[1]) + cos(double(x[2])) + c[i];)"));
}

TEST_F(CudaBinary, PtxGivesKindsAndSizesAndItsOwnNames) {
  const daemon::Binary binary = compile(Language::ptx, ptx_head + R"(
    // .entry commented(.param .u32 a) {}
    .func helper(.param .u32 a) { ret; }
    .visible .entry k(.param .u64 a, .param .u64 .ptr .global .align 16 b, .param .f64 c, .param .s16 d,
                      .param .b32 e, .param .align 4 .b8 f[12]) .maxntid 64, 1, 1 { ret; }
    .entry none { ret; })");
  ASSERT_THAT(kernel_names(binary), ElementsAre("k", "none"));
  EXPECT_THAT(parameters_of(binary.kernels[0]),
              ElementsAre("a: pointer or integer64", "b: pointer to 0 bytes", "c: float64", "d: integer16",
                          "e: untyped32", "f: 12 bytes"));
  EXPECT_THAT(binary.kernels[1].parameters, ElementsAre());
  EXPECT_TRUE(binary.image.starts_with("\177ELF"));
}

TEST_F(CudaBinary, AMangledNameGivesTrueTypes) {
  const daemon::Binary made = sample();
  for (const daemon::Binary& binary :
       {compile(Language::ptx, made.ptx), compile(Language::cubin, made.image)}) {
    ASSERT_THAT(kernel_names(binary), ElementsAre("n::mangled", "plain"));
    EXPECT_THAT(parameters_of(binary.kernels[0]),
                ElementsAre(": pointer to const float32", ": uint32", ": float32x3", ": 5000 bytes"));
  }
}

TEST_F(CudaBinary, PtxSavedOnWindowsGivesTheSameKernels) {
  const daemon::Binary binary = compile(Language::ptx, "\xef\xbb\xbf// caf\xe9\r\n" + ptx_head +
                                                           ".entry k(.param .f32 a)\r\n{ ret; }\r\n" + '\0');
  EXPECT_THAT(parameters_of(binary.kernels.at(0)), ElementsAre("a: float32"));
}

TEST_F(CudaBinary, PtxErrorsGiveTheUsersFileAndLine) {
  EXPECT_THAT([&] { compile(Language::ptx, ptx_head + ".entry k() {\nnonsense;\n}"); },
              fails_with(ErrorCode::compile_failed, "my code/main:5:", "nonsense"));
  EXPECT_THAT([&] { compile(Language::ptx, ptx_head); }, fails_with(ErrorCode::compile_failed, "no kernels"));
}

TEST_F(CudaBinary, CubinsOfEveryGenerationGiveSizes) {
  for (const int chip : {75, 80, 90, 100, 120}) {
    std::string image;
    try {
      image = sample(chip).image;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_argument && chip > 90) continue;  // newer than this NVRTC
      throw;
    }
    const daemon::Binary binary = compile(Language::cubin, image, chip);
    EXPECT_TRUE(binary.image == image);
    EXPECT_THAT(parameters_of(binary.kernels.at(1)),
                ElementsAre(": pointer or untyped64", ": untyped32", ": untyped8", ": 12 bytes"))
        << chip;
  }
}

TEST_F(CudaBinary, ACubinRunsOnlyOnItsOwnFamilyOfChips) {
  const std::string image = sample(86).image;
  EXPECT_EQ(compile(Language::cubin, image, 89).kernels.size(), 2);
  EXPECT_THAT([&] { compile(Language::cubin, image, 80); },
              fails_with(ErrorCode::compile_failed, "sm_86", "sm_80"));
  EXPECT_THAT([&] { compile(Language::cubin, image, 90); },
              fails_with(ErrorCode::compile_failed, "sm_86", "sm_90"));
}

TEST_F(CudaBinary, AForeignFileIsNotACubin) {
  std::string for_a_cpu = sample().image;
  for_a_cpu[offsetof(Elf64_Ehdr, e_machine)] = EM_X86_64;
  for (const std::string& bytes : {std::string(), ptx_head, for_a_cpu})
    EXPECT_THAT([&] { compile(Language::cubin, bytes); },
                fails_with(ErrorCode::compile_failed, "main is not a cubin"));
}

TEST_F(CudaBinary, ACubinCutAnywhereIsRefused) {
  const std::string image = sample().image;
  for (std::size_t size = SELFMAG; size < image.size(); ++size)
    ASSERT_THAT([&] { daemon::cuda::read_cubin_signatures(image.substr(0, size), "k.cubin", 90); },
                fails_with(ErrorCode::compile_failed, "k.cubin is truncated"))
        << size;
}

// Under AddressSanitizer this also shows that nothing is read out of bounds.
TEST_F(CudaBinary, ACubinDamagedAnywhereIsReadOrRefused) {
  std::string image = sample().image;
  for (char& byte : image) {
    byte = char(~byte);
    try {
      daemon::cuda::read_cubin_signatures(image, "k.cubin", 90);
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::compile_failed);
    }
    byte = char(~byte);
  }
}

}  // namespace
}  // namespace lull::test
