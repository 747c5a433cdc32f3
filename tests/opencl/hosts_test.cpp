// The driver as a guest in somebody else's process.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>

#include <fstream>

#include "proto/descriptor.hpp"
#include "proto/spawn.hpp"
#include "tests/opencl/driver.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view plain_output = "kernel says 42\nhost goes on\n";

int exit_status_of(pid_t child) {
  int status = -1;
  ::waitpid(child, &status, 0);
  return status;
}

class Hosts : public OnOpenCl {
 protected:
  // Standard output and error together.
  std::string output_of(const std::string& program, const std::string& mode,
                        Environment variables = {}) const {
    const Scratch folder;
    const auto path = folder.write("output", "");
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    for (const std::string& entry : own_environment())
      if (!entry.starts_with("LULL_DEBUG=")) variables.push_back(entry);
    const auto name = info<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME);
    EXPECT_EQ(
        exit_status_of(spawn(
            {prefix() / "bin" / program, {program, name, mode}, variables, {-1, file.get(), file.get()}})),
        0);
    std::ifstream output(path);
    return {std::istreambuf_iterator(output), {}};
  }
};
LULL_ON_EVERY_OPENCL_DEVICE(Hosts);

TEST_P(Hosts, PrintfReachesTheProgramsOwnOutputAlsoInAGroup) {
  EXPECT_EQ(output_of("opencl_host", "plain"), plain_output);
  EXPECT_EQ(output_of("opencl_host", "plain", {"LULL_GROUP=printers"}), plain_output);
}

TEST_P(Hosts, AProgramMayExportItsOwnProtobufAndAllocator) {
  EXPECT_EQ(output_of("opencl_clashing_host", "mistake"), plain_output);
}

TEST_P(Hosts, AProgramMayUseTheSameProtobufAsLull) {
  EXPECT_EQ(output_of("opencl_protobuf_host", "mistake"), plain_output);
}

TEST_P(Hosts, ReasonsArePrintedOnlyOnRequest) {
  EXPECT_EQ(output_of("opencl_host", "mistake"), plain_output);
  EXPECT_THAT(output_of("opencl_host", "mistake", {"LULL_DEBUG=1"}),
              HasSubstr("lull: clSetKernelArg: CL_INVALID_ARG_INDEX: k has 1 parameter"));
}

TEST_P(Hosts, AProgramMayExitWithWorkUnderWayOrFinishItOnTheWayOut) {
  output_of("opencl_host", "busy");
  EXPECT_EQ(output_of("opencl_host", "late"), "kernel says 42\nat exit: 0\n");
}

TEST_P(Hosts, TheLoadersLibraryExportsOnlyEntryPoints) {
  void* const stub =
      ::dlopen((library_folder() / "lull/liblull-opencl-icd.so").c_str(), RTLD_LAZY | RTLD_NOLOAD);
  ASSERT_NE(stub, nullptr);
  EXPECT_NE(::dlsym(stub, "clIcdGetPlatformIDsKHR"), nullptr);
  for (const char* name :
       {"clCreateContext", "lull_opencl_function", "_ZN6google8protobuf11MessageLite14ParseFromArrayEPKvi"})
    EXPECT_EQ(::dlsym(stub, name), nullptr) << name;
  ::dlclose(stub);
}

TEST_P(Hosts, AForkedChildIsRefusedItsParentsObjectsAndMakesItsOwn) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer allows no threads after a fork";
#endif
  const auto count_behind_a_gate = [](const Bench& bench, cl_mem total) {
    const auto add = bench.adder();
    const auto gate = bench.user_event();
    set_arguments(add, total, 1);
    bench.run(add, 1, {gate});
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    return bench.read(total);
  };
  const auto total = buffer({0});
  count_behind_a_gate(*this, total);

  const pid_t child = ::fork();
  if (child == 0) {
    EXPECT_EQ(clFinish(queue), CL_INVALID_COMMAND_QUEUE);
    EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, 4, nullptr), CL_INVALID_CONTEXT);
    EXPECT_EQ(clReleaseMemObject(total), CL_SUCCESS);
    EXPECT_NO_THROW({
      const Bench own({device});
      EXPECT_THAT(count_behind_a_gate(own, own.buffer({10})), ElementsAre(11));
    });
    ::_exit(HasFailure());
  }
  EXPECT_EQ(exit_status_of(child), 0);
  EXPECT_THAT(count_behind_a_gate(*this, total), ElementsAre(2));
}

}  // namespace
}  // namespace lull::test
