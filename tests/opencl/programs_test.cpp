#include "tests/opencl/driver.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Programs : public OnOpenCl {
 protected:
  // Of the kernel `k(global int*)`.
  int result_of(cl_kernel kernel) const {
    const auto result = buffer({0});
    set_arguments(kernel, result);
    run(kernel, 1);
    return read(result)[0];
  }

  static std::vector<unsigned char> binary_of(cl_program program) {
    std::vector<unsigned char> binary(info<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char* address = binary.data();
    ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof address, &address, nullptr));
    return binary;
  }

  Owned<cl_program> from_binary(const std::vector<unsigned char>& binary,
                                cl_int expected = CL_SUCCESS) const {
    const unsigned char* address = binary.data();
    const std::size_t size = binary.size();
    cl_int code = 1;
    Owned program(clCreateProgramWithBinary(context, 1, &device, &size, &address, nullptr, &code));
    EXPECT_EQ(code, expected);
    return program;
  }
};
LULL_ON_EVERY_OPENCL_DEVICE(Programs);

TEST_P(Programs, IncludePathsStartFromTheCurrentDirectory) {
  const Scratch folder;
  const auto former = std::filesystem::current_path();
  current_path(folder.path());
  for (const int value : {1, 2}) {
    folder.write("headers/value.h", "#define VALUE " + std::to_string(value));
    EXPECT_EQ(
        result_of(kernel("#include \"value.h\"\nkernel void k(global int* out) { *out = VALUE + MORE; }",
                         "-I headers -DMORE=10")),
        value + 10);
  }
  const char* const plain = "kernel void k(global int* out) { *out = MORE; } // includes nothing";
  EXPECT_EQ(result_of(kernel(plain, "-I \"\" -DMORE=10 -I")), 10);
  remove_all(folder.path());
  EXPECT_EQ(result_of(kernel(plain, "-DMORE=11")), 11);
  current_path(former);
}

TEST_P(Programs, AFailedBuildHasALogAndCanBeTriedAgain) {
  const auto program = source("kernel void k(global int* out) { *out = missing_name; }");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_ERROR);
  EXPECT_THAT(info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG),
              HasSubstr("missing_name"));
  EXPECT_EQ(refusal_of(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);

  ok(clBuildProgram(program, 0, nullptr, "-Dmissing_name=3", nullptr, nullptr));
  EXPECT_EQ(refusal_of(clCreateKernel, program, "other"), CL_INVALID_KERNEL_NAME);
  const auto built = create(clCreateKernel, program, "k");
  EXPECT_EQ(result_of(built), 3);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_INVALID_OPERATION);
}

TEST_P(Programs, ABinaryRunsAgainUnlessItIsDamaged) {
  const auto original = kernel("kernel void k(global int* out) { *out = 77; }");
  auto binary = binary_of(info<cl_program>(clGetKernelInfo, original, CL_KERNEL_PROGRAM));
  const auto restored = from_binary(binary);
  ok(clBuildProgram(restored, 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(result_of(create(clCreateKernel, restored, "k")), 77);
  binary.resize(binary.size() / 2);
  from_binary(binary, CL_INVALID_BINARY);
}

TEST_P(Programs, PartsCompileWithEmbeddedHeadersAndLink) {
  const auto header = source("int twice(int value);");
  const auto caller = source("#include \"twice.h\"\nkernel void k(global int* out) { *out = twice(21); }");
  const auto callee = source("int twice(int value) { return 2 * value; }");
  cl_program headers = header;
  const char* name = "twice.h";
  ok(clCompileProgram(caller, 0, nullptr, "", 1, &headers, &name, nullptr, nullptr));
  ok(clCompileProgram(callee, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  const auto stored_callee = from_binary(binary_of(callee));
  const std::array<cl_program, 2> parts{caller, stored_callee};
  const auto linked = create(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  EXPECT_EQ(result_of(create(clCreateKernel, linked, "k")), 42);
}

TEST_P(Programs, KernelsTakeStructsVectorsLocalMemoryNullAndAnOffset) {
  const auto mixed = kernel(R"(
    typedef struct { int first; char middle; int last; } Record;
    kernel void k(global int* out, Record record, int3 vector, long wide, global int* absent, local int* shared) {
      shared[0] = record.last + vector.z + (wide >> 32) + (absent == 0);
      out[get_global_id(0)] = shared[0];
    })",
                            "-cl-kernel-arg-info");
  const auto out = buffer(Ints(4));
  set_arguments(mixed, out, std::array{0, 0, 1000}, cl_int3{{0, 0, 200}}, cl_long{30} << 32, cl_mem{});
  ok(clSetKernelArg(mixed, 5, 64, nullptr));
  const std::size_t offset = 2;
  const std::size_t one = 1;
  enqueue({}, clEnqueueNDRangeKernel, queue, mixed, 1, &offset, &one, nullptr);
  EXPECT_THAT(read(out), ElementsAre(0, 0, 1231, 0));
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, mixed, 2, CL_KERNEL_ARG_NAME), "vector");
  EXPECT_GE(info<cl_ulong>(clGetKernelWorkGroupInfo, mixed, device, CL_KERNEL_LOCAL_MEM_SIZE), 64);
}

TEST_P(Programs, AKernelTakesAStructOfThousandsOfBytes) {
  const auto last = kernel(
      "typedef struct { int all[500]; } Table; kernel void k(global int* out, Table table) { *out = "
      "table.all[499]; }");
  ok(clSetKernelArg(last, 1, 2000, counting(500).data()));
  EXPECT_EQ(result_of(last), 499);
}

TEST_P(Programs, ALaunchWithNoLocalSizeGetsTheRequiredOne) {
  const auto pairs = kernel(
      "__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(global int* out) { *out = "
      "get_local_size(0); }");
  const auto out = buffer({0});
  set_arguments(pairs, out);
  const auto launch = [&](std::size_t global) {
    return clEnqueueNDRangeKernel(queue, pairs, 1, nullptr, &global, nullptr, 0, nullptr, nullptr);
  };
  EXPECT_EQ(launch(3), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(4), CL_SUCCESS);
  EXPECT_THAT(read(out), ElementsAre(2));
}

TEST_P(Programs, WrongLaunchesAreRefusedAtOnce) {
  const auto pairs = kernel(
      "__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(global int* out, int value) { *out = "
      "value; }");
  const auto launch = [&](std::size_t global, std::size_t local, cl_uint dimensions = 1) {
    return clEnqueueNDRangeKernel(queue, pairs, dimensions, nullptr, &global, &local, 0, nullptr, nullptr);
  };
  const cl_long wide = 0;
  EXPECT_EQ(clSetKernelArg(pairs, 1, sizeof wide, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clGetKernelArgInfo(pairs, 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  EXPECT_EQ(clSetKernelArg(pairs, 2, sizeof wide, &wide), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(launch(4, 2), CL_INVALID_KERNEL_ARGS);
  auto out = buffer({0});
  set_arguments(pairs, out, 1);
  EXPECT_EQ(launch(4, 2, 0), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(launch(3, 2), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(4, 4), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(4, 2), CL_SUCCESS);
  out.reset();
  EXPECT_EQ(launch(4, 2), CL_INVALID_KERNEL_ARGS);
}

}  // namespace
}  // namespace lull::test
