#include <array>

#include "daemon/device/opencl/platforms.hpp"
#include "tests/compile/compilers.hpp"

namespace lull::test {
namespace {

using namespace daemon::opencl;
using testing::ElementsAre;

class Opencl : public WithToolchain {
 protected:
  std::vector<std::string> parameters(std::string text) const {
    return parameters_of(compile(std::move(text)).kernels.at(0));
  }

  // Runs the first kernel over four work-items, and returns its one array.
  std::array<int, 4> run(const daemon::Binary& binary) const {
    const Toolchain& on = GetParam();
    const auto program = daemon::load_opencl_binary(on.context, on.device, binary);
    const auto kernel =
        create("make a kernel", driver().clCreateKernel, program.get(), binary.kernels.at(0).symbol.c_str());
    const auto queue = create("make a queue", driver().clCreateCommandQueue, on.context, on.device, 0);
    std::array<int, 4> result{};
    const auto buffer =
        create("make a buffer", driver().clCreateBuffer, on.context, 0, sizeof result, nullptr);
    cl_mem memory = buffer.get();
    const std::size_t items = result.size();
    check(driver().clSetKernelArg(kernel.get(), 0, sizeof(void*), &memory), "set an argument");
    check(driver().clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr,
                                          nullptr),
          "launch");
    check(driver().clEnqueueReadBuffer(queue.get(), memory, CL_TRUE, 0, sizeof result, result.data(), 0,
                                       nullptr, nullptr),
          "read");
    return result;
  }
};
INSTANTIATE_TEST_SUITE_P(, Opencl, testing::ValuesIn(opencl_toolchains()));

TEST(OpenclDevices, NoneThatTheMachineHasGoesUntested) {
  const auto count = [](auto is_wanted) {
    return std::ranges::count_if(opencl_toolchains(), is_wanted, &Toolchain::device);
  };
  EXPECT_GT(count(is_cpu), 0);
  if (std::filesystem::exists("/dev/nvidiactl")) {
    EXPECT_GT(count(is_nvidia), 0) << "there is an NVIDIA card, but its OpenCL was not found";
  }
}

TEST_P(Opencl, ABinaryRunsFreshAndFromDiskAndFollowsItsHeader) {
  const std::string text = R"(
    #include "step.h"
    kernel void count(global int* out) { out[get_global_id(0)] = STEP * get_global_id(0); })";
  write("step.h", "#define STEP 3\n");
  EXPECT_THAT(run(compile(text)), ElementsAre(0, 3, 6, 9));
  EXPECT_THAT(run(compile(text)), ElementsAre(0, 3, 6, 9));
  write("step.h", "#define STEP 5\n");
  EXPECT_THAT(run(compile(text)), ElementsAre(0, 5, 10, 15));
}

TEST_P(Opencl, BuiltInTypesAndAddressSpacesAreRead) {
  EXPECT_THAT(
      parameters(R"(kernel void k(char a, unsigned short b, long c, float3 d, uchar16 e, constant int* f,
      local float4* g, global volatile uint* restrict h, global const half* i, global void* j) {})"),
      ElementsAre("a: int8", "b: uint16", "c: int64", "d: float32x3 in 16", "e: uint8x16",
                  "f: pointer to const int32", "g: local float32x4", "h: pointer to uint32",
                  "i: pointer to const float16", "j: pointer to 0 bytes"));
}

TEST_P(Opencl, OwnTypesResolveToTheirTrueKindAndSize) {
  EXPECT_THAT(parameters(R"(
      typedef float real;
      typedef int3 cell;
      typedef struct { char tag; long value; } Tagged;
      struct Large { char bytes[100003]; };
      enum Side { left = -1, right };
      kernel void k(real a, global const real* b, cell c, Tagged d, global struct Large* e, enum Side f,
                    global size_t* g, local cell* h) {})"),
              ElementsAre("a: float32", "b: pointer to const float32", "c: int32x3 in 16", "d: 16 bytes",
                          "e: pointer to 100003 bytes", "f: int32", "g: pointer to uint64",
                          "h: local int32x3 in 16"));
}

TEST_P(Opencl, ATypeWithoutASizeSpoilsNoOther) {
  EXPECT_THAT(parameters("struct Hidden; typedef short s; kernel void k(global struct Hidden* a, s b) {}"),
              ElementsAre("a: pointer to 0 bytes", "b: int16"));
}

TEST_P(Opencl, ImagesAndSamplersAreUnsupported) {
  EXPECT_THAT(
      parameters("typedef sampler_t own; kernel void k(read_only image2d_t a, sampler_t b, own c, int d) {}"),
      ElementsAre("a: unsupported 0 bytes", "b: unsupported 0 bytes", "c: unsupported 0 bytes", "d: int32"));
}

TEST_P(Opencl, OnlyTheUsersKernelsAreListed) {
  EXPECT_THAT(
      kernel_names(compile("typedef int own; void helper() {} kernel void b(own x) {} kernel void a() {}")),
      ElementsAre("a", "b"));
}

TEST_P(Opencl, AKernelWithoutParametersSpoilsNothing) {
  const daemon::Binary binary = compile(R"(
      typedef int own;
      kernel void idle() {}
      kernel void count(global own* out) { out[get_global_id(0)] = get_global_id(0); }
      kernel __attribute__((reqd_work_group_size(2, 1, 1))) void rest(void) { idle(); })");
  ASSERT_THAT(kernel_names(binary), ElementsAre("count", "idle", "rest"));
  EXPECT_THAT(parameters_of(binary.kernels[0]), ElementsAre("out: pointer to int32"));
  EXPECT_THAT(parameters_of(binary.kernels[1]), ElementsAre());
  EXPECT_EQ(binary.log, "");
  EXPECT_THAT(run(binary), ElementsAre(0, 1, 2, 3));
}

TEST_P(Opencl, AnUndefinedFunctionIsACompileError) {
  const std::string text = "int absent(void); kernel void k(global int* out) { *out = absent(); }";
  for (const char* more : {"", "kernel void idle() {}"})
    EXPECT_THAT([&] { compile(text + more); },
                fails_with(ErrorCode::compile_failed, "my code/main", "absent"));
}

}  // namespace
}  // namespace lull::test
