#include <algorithm>
#include <filesystem>

#include "tests/remote/fixture.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {
namespace {

class RemotePrograms : public Remote {};
LULL_ON_ALL_HARDWARE(RemotePrograms);

using Kind = ParameterDescription::Kind;

constexpr std::string_view store_answer = "kernel void k(global int* out) { *out = ANSWER; }";

int result_of(Queue& queue, const Device& device, const Built& built) {
  if (!built.program) throw std::runtime_error(std::to_string(built.status) + ": " + built.log);
  const Memory out = Memory::buffer(device, sizeof(int));
  queue.launch(*built.program, 0, {.global = {1}}, std::array{Argument{.memory = &out}});
  int result = 0;
  queue.read({out}, {&result}, {sizeof result, 1, 1}, true);
  return result;
}

TEST_P(RemotePrograms, DescribeTheirParameters) {
  const auto program = build(
      "kernel void k(global int* a, constant int* b, local int* c, float3 d, read_only image2d_t e, "
      "sampler_t f) {}");
  const KernelDescription& kernel = program->kernels().at(0);
  std::vector<Kind> kinds;
  for (const ParameterDescription& parameter : kernel.parameters) kinds.push_back(parameter.kind);
  EXPECT_EQ(kinds,
            std::vector({Kind::buffer, Kind::buffer, Kind::local, Kind::value, Kind::image, Kind::sampler}));
  EXPECT_EQ(kernel.parameters[3].size, 16);
  EXPECT_STREQ(kernel.parameters[3].answers.at(CL_KERNEL_ARG_NAME).c_str(), "d");
  EXPECT_GT(answer<std::size_t>(kernel.answers, CL_KERNEL_WORK_GROUP_SIZE), 0);
}

TEST_P(RemotePrograms, FindHeadersFromTheCurrentDirectory) {
  const Scratch folder;
  folder.write("a b/near.h", "#include <far.h>\n#define ANSWER (FAR + 1)");
  folder.write("a b/deep/far.h", "#define FAR 41");
  const auto former = std::filesystem::current_path();
  std::filesystem::current_path(folder.path() / "a b");
  const Built built = Program::build(*device, "#include \"near.h\"\n" + std::string(store_answer), "-I deep");
  std::filesystem::current_path(former);
  EXPECT_EQ(result_of(*queue, *device, built), 42);
}

TEST_P(RemotePrograms, LinkObjectsAndTheirBinaries) {
  const std::array headers{Header{"answer.h", "int answer(void);\n#define ANSWER answer()"}};
  const Built caller =
      Program::compile(*device, "#include \"answer.h\"\n" + std::string(store_answer), "", headers);
  const Built callee = Program::compile(*device, "int answer(void) { return N; }", "-DN=9", {});
  ASSERT_TRUE(caller.program && callee.program) << caller.log << callee.log;
  EXPECT_EQ(Program::type_of(description, callee.program->binary()), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  const Built loaded = Program::load_binary(*device, callee.program->binary());
  ASSERT_TRUE(loaded.program) << loaded.log;
  EXPECT_EQ(result_of(*queue, *device,
                      Program::link(*device, std::array{caller.program.get(), loaded.program.get()}, "")),
            9);
}

TEST_P(RemotePrograms, OnlyWholeBinariesAreTaken) {
  std::string binary = build(store_answer, "-D ANSWER=3")->binary();
  EXPECT_EQ(result_of(*queue, *device, Program::build_binary(*device, binary, "")), 3);
  binary[binary.size() / 2] ^= 1;
  EXPECT_FALSE(Program::type_of(description, binary));
  EXPECT_FALSE(Program::type_of(description, ""));
  EXPECT_EQ(Program::build_binary(*device, binary, "").status, CL_INVALID_BINARY);
}

TEST_P(RemotePrograms, EachMemberOfAGroupPrintsItsOwn) {
  const Variable group("LULL_GROUP", "printers");
  constexpr int lines = 50;
  std::array<std::optional<Queue>, 2> queues;
  std::array<Built, 2> programs;
  for (const int member : {0, 1}) {
    const Device own(description);
    queues[member].emplace(own, QueueOptions{});
    programs[member] = Program::build(own, R"(kernel void k(int n) { printf("%d\n", n); })", "");
  }
  std::array<Job, 2> last;
  testing::internal::CaptureStdout();
  for (int line = 0; line < lines; ++line)
    for (const int member : {0, 1})
      last[member] = queues[member]->launch(*programs[member].program, 0, {.global = {1}},
                                            std::array{Argument{bytes_of(member)}});
  last[0].wait();
  last[1].wait();
  const std::string both = testing::internal::GetCapturedStdout();
  EXPECT_EQ(std::ranges::count(both, '0'), lines);
  EXPECT_EQ(std::ranges::count(both, '1'), lines);

  testing::internal::CaptureStdout();
  const Job unseen =
      queues[1]->launch(*programs[1].program, 0, {.global = {1}}, std::array{Argument{bytes_of(1)}});
  queues[0]->launch(*programs[0].program, 0, {.global = {1}}, std::array{Argument{bytes_of(0)}}).wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "0\n");
}

}  // namespace
}  // namespace lull::test
