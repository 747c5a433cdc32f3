#include "daemon/compile/cuda/nvrtc_location.hpp"
#include "tests/compile/compilers.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class CudaSource : public WithToolchain {
 protected:
  std::vector<std::string> parameters(std::string text) const {
    return parameters_of(compile(std::move(text)).kernels.at(0));
  }
};
INSTANTIATE_TEST_SUITE_P(, CudaSource, testing::Values(cuda_toolchain()));

TEST_P(CudaSource, TheBinaryHoldsACubinAndItsPtxAndNothingOfLulls) {
  const daemon::Binary binary = compile("extern \"C\" __global__ void f(int* out) { *out = 1234; }");
  EXPECT_THAT(kernel_names(binary), ElementsAre("f"));
  EXPECT_TRUE(binary.image.starts_with("\177ELF"));
  EXPECT_THAT(binary.ptx,
              testing::AllOf(HasSubstr(".target sm_90"), HasSubstr("1234"), Not(HasSubstr("lull"))));
}

TEST_P(CudaSource, TypesAreTrueWithEitherLinkage) {
  for (const std::string linkage : {"", "extern \"C\""}) {
    const std::string text = R"(
      #include <cuda_fp16.h>
      #include <cstdint>
      #define T 1
      typedef double real;
      struct Tagged { char tag; double value; };
      struct Hidden;
      enum class Side : unsigned char { left };
      template <class A, int n> struct Array { A items[n]; };
      )" + linkage + R"( __global__ void __launch_bounds__(256) k(
          real a, const real* __restrict__ b, Tagged c, const Tagged* d, Side e, float3 f, half g, __half2* h,
          bool i, std::uint64_t j, void* k, Hidden* l, Array<short, 3> m, const float (*n)[4], volatile int* const o,
          unsigned, float** q, const Side r[], dim3 s, long long t = 0) {})";
    EXPECT_THAT(parameters(text),
                ElementsAre("a: float64", "b: pointer to const float64", "c: 16 bytes",
                            "d: pointer to const 16 bytes", "e: uint8", "f: float32x3", "g: float16",
                            "h: pointer to float16x2", "i: bool8", "j: uint64", "k: pointer to 0 bytes",
                            "l: pointer to 0 bytes", "m: 6 bytes", "n: pointer to const float32",
                            "o: pointer to int32", ": uint32", "q: pointer to 8 bytes",
                            "r: pointer to const uint8", "s: uint32x3", "t: int64"))
        << linkage;
  }
}

TEST_P(CudaSource, KernelsInNamespacesKeepTheirOwnParameters) {
  const daemon::Binary binary = compile(R"(
    namespace a::b { extern "C" __global__ void plain(const int* x) {} }
    namespace c { struct S { int i[3]; }; __global__ void k(S one) {} }
    namespace d { extern "C" { __global__ void k(float two) {} } }
    namespace { struct Local { short s; }; __global__ void unnamed(Local* three) {} })");
  ASSERT_THAT(kernel_names(binary), ElementsAre("a::b::plain", "c::k", "d::k", "unnamed"));
  EXPECT_EQ(binary.kernels[0].symbol, "plain");
  EXPECT_EQ(binary.kernels[1].symbol, "_ZN1c1kENS_1SE");
  EXPECT_THAT(parameters_of(binary.kernels[0]), ElementsAre("x: pointer to const int32"));
  EXPECT_THAT(parameters_of(binary.kernels[1]), ElementsAre("one: 12 bytes"));
  EXPECT_THAT(parameters_of(binary.kernels[2]), ElementsAre("two: float32"));
  EXPECT_THAT(parameters_of(binary.kernels[3]), ElementsAre("three: pointer to 2 bytes"));
}

TEST_P(CudaSource, TemplatesAreInstantiatedInTheSourceOrByOption) {
  const daemon::Binary binary = compile(R"(
    template <class T> struct Wider { using type = double; };
    template <class T, int n> __global__ void fill(T* out, typename Wider<T>::type value) {}
    template __global__ void fill<short, 2>(short*, double);)",
                                        {"--instantiate=fill<float, 4>"});
  ASSERT_THAT(kernel_names(binary), ElementsAre("fill<float, 4>", "fill<short, 2>"));
  EXPECT_THAT(parameters_of(binary.kernels[0]), ElementsAre("out: pointer to float32", "value: float64"));
  EXPECT_THAT(parameters_of(binary.kernels[1]), ElementsAre("out: pointer to int16", "value: float64"));
}

TEST_P(CudaSource, KernelsThatAMacroOrAHeaderDefinesHaveNamedParameters) {
  write("other.h", "__global__ void other(int declared);\n__global__ void other(int defined) {}");
  const daemon::Binary binary = compile(R"(
    #include "other.h"
    #define ADD(T) extern "C" __global__ void add_##T(const T* in, T by) \
      {}
    ADD(float)
    #define ENTRY extern "C" __global__ void
    ENTRY plain(char /* not this */ letter) {})");
  ASSERT_THAT(kernel_names(binary), ElementsAre("add_float", "other", "plain"));
  EXPECT_THAT(parameters_of(binary.kernels[0]), ElementsAre("in: pointer to const float32", "by: float32"));
  EXPECT_THAT(parameters_of(binary.kernels[1]), ElementsAre("defined: int32"));
  EXPECT_THAT(parameters_of(binary.kernels[2]), ElementsAre("letter: int8"));
}

TEST_P(CudaSource, ANameThatTheTextLeavesOpenIsLeftOut) {
  EXPECT_THAT(parameters(R"(
    #if 0
    extern "C" __global__ void k(int same, int dead) {}
    #else
    extern "C" __global__ void k(int same, float live) {}
    #endif)"),
              ElementsAre("same: int32", ": float32"));
}

TEST_P(CudaSource, AKernelThatCannotBeNamedKeepsItsSizesAndSpoilsNoOther) {
  const daemon::Binary binary = compile(R"(
    #define OPEN namespace hidden {
    #define CLOSE }
    OPEN extern "C" __global__ void a(float* x, short n) {} CLOSE
    extern "C" __global__ void b(const float* y) {})");
  EXPECT_THAT(parameters_of(binary.kernels.at(0)), ElementsAre("x: pointer or integer64", "n: integer16"));
  EXPECT_THAT(parameters_of(binary.kernels.at(1)), ElementsAre("y: pointer to const float32"));
}

TEST_P(CudaSource, UnbalancedBranchesDoNotMisplaceAKernel) {
  const daemon::Binary binary = compile(R"(
    namespace a {
    #if 0
    struct S {
    #else
    struct S {
    #endif
    };
    }
    extern "C" __global__ void k(const float* x) {})");
  ASSERT_THAT(kernel_names(binary), ElementsAre("k"));
  EXPECT_THAT(parameters_of(binary.kernels[0]), ElementsAre("x: pointer to const float32"));
}

TEST_P(CudaSource, FixedWidthIntegersAgreeWithTheToolkits) {
  EXPECT_THAT(parameters(R"(
    #include <stdint.h>
    #include <cuda/std/cstdint>
    #include <cooperative_groups.h>
    __global__ void k(int64_t a, uint8_t b, uintptr_t c) {})"),
              ElementsAre("a: int64", "b: uint8", "c: uint64"));
}

TEST_P(CudaSource, ToolkitHeadersAreFoundAndDoNotPreventCaching) {
  std::vector<std::string> options;
  for (const auto& folder : daemon::cuda::locate_nvrtc().include_folders)
    options.push_back("-I" + folder.native());
  const std::string text =
      "#include <cuda/std/type_traits>\n__global__ void k(cuda::std::make_unsigned_t<int> n) {}";
  EXPECT_THAT(parameters(text), ElementsAre("n: uint32"));
  daemon::ProgramCache cache(*GetParam().compiler, cache_folder());
  const auto first = cache.get(source(Language::cuda, text, options));
  EXPECT_EQ(cache.get(source(Language::cuda, text, options)), first);
}

TEST_P(CudaSource, OptionsMayChooseTheDialectAndAnyArchitectureThatRuns) {
  const std::string text = "extern \"C\" __global__ void k(const int* x) {}";
  for (const char* option : {"-std=c++11", "-std=c++20", "-arch=sm_90a", "-arch=compute_80", "-G"}) {
    const daemon::Binary binary = compile(text, {option});
    EXPECT_TRUE(binary.image.starts_with("\177ELF")) << option;
    EXPECT_THAT(parameters_of(binary.kernels.at(0)), ElementsAre("x: pointer to const int32")) << option;
  }
  EXPECT_THAT([&] { compile(text, {"-arch=sm_80"}); },
              fails_with(ErrorCode::compile_failed, "sm_80", "sm_90"));
  EXPECT_THAT([&] { compile(text, {"-dlto"}); }, fails_with(ErrorCode::invalid_argument, "no code"));
}

}  // namespace
}  // namespace lull::test
