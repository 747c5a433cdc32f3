#include "tests/remote/fixture.hpp"

#include "tests/support/private_daemon.hpp"

namespace lull::test {

void Remote::SetUp() {
  shared_daemon();
  const bool is_disguised = GetParam() == Hardware::cpu_disguised_as_gpu;
  if (is_disguised) disguise.emplace("OPENCL_LAYERS", prefix() / LIBRARIES / GPU_DISGUISE);
  for (const PlatformDescription& platform : find_platforms()) {
    const bool is_pocl = platform.answers.at(CL_PLATFORM_NAME).starts_with("Portable");
    for (const DeviceDescription& each : platform.devices)
      if (is_pocl == (GetParam() != Hardware::gpu) && description.id.empty()) description = each;
  }
  if (description.id.empty() && GetParam() == Hardware::gpu) GTEST_SKIP() << "no OpenCL GPU";
  ASSERT_FALSE(description.id.empty()) << "PoCL is missing";
  if (is_disguised && answer<cl_device_type>(description.answers, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU)
    GTEST_SKIP() << "this OpenCL loader has no layers";
  queue.emplace(device.emplace(description), QueueOptions{});
}

std::shared_ptr<const Program> Remote::build(std::string_view source, std::string_view options) const {
  const Built built = Program::build(*device, source, options);
  if (!built.program) throw std::runtime_error(built.log);
  return built.program;
}

Job Remote::increment(Queue& where, const Memory& ints, cl_int rounds) {
  if (!increment_)
    increment_ = build(R"(kernel void increment(global int* x, int rounds) {
      uint state = 2;
      for (int i = 0; i < rounds; ++i) state ^= state >> 3, state ^= state << 5;
      x[get_global_id(0)] += state ? 1 : 0;
    })");
  const std::array<Argument, 2> arguments{{{.memory = &ints}, {.value = bytes_of(rounds)}}};
  return where.launch(*increment_, 0, {.global = {ints.size() / sizeof(int)}, .local = {1}}, arguments);
}

Memory Remote::buffer_of(std::vector<int> values) {
  Memory buffer = Memory::buffer(*device, values.size() * sizeof(int));
  EXPECT_EQ(queue->write({values.data()}, {buffer}, {buffer.size(), 1, 1}, true).status(), CL_COMPLETE);
  return buffer;
}

std::vector<int> Remote::ints_in(const Memory& buffer) {
  std::vector<int> values(buffer.size() / sizeof(int));
  EXPECT_EQ(queue->read({buffer}, {values.data()}, {buffer.size(), 1, 1}, true).status(), CL_COMPLETE);
  return values;
}

std::string hardware_name(const testing::TestParamInfo<Hardware>& hardware) {
  return std::array{"cpu", "cpu_disguised_as_gpu", "gpu"}.at(std::size_t(hardware.param));
}

}  // namespace lull::test
