#include "tests/support/on_device.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

std::filesystem::path kernels_folder() { return prefix() / "share/lull/kernels"; }

}  // namespace

void OnDevice::SetUp() {
  shared_daemon();
  const Devices devices = connect().devices();
  const auto device = std::ranges::find_if(devices.found, [&](const DeviceInfo& each) {
    return each.id.starts_with(is_cuda() ? "cuda" : "opencl") && each.is_gpu == is_gpu();
  });
  if (device == devices.found.end()) {
    const std::string reason = fmt::format("no {} device. {}", target_name({GetParam(), 0}),
                                           testing::PrintToString(devices.problems));
    const bool is_left_out = is_cuda() && !LULL_HAS_CUDA;
    if (!is_gpu() || (std::filesystem::exists("/dev/nvidiactl") && !is_left_out)) FAIL() << reason;
    GTEST_SKIP() << reason;
  }
  device_ = device->id;
  RecordProperty("device", device->name);
  gpu_ = another_client({.name = "test"});
}

Client OnDevice::another_client(ConnectOptions options) const {
  options.device = device_;
  return connect(options);
}

Program OnDevice::compile(const Client& client, std::string_view portable_source) const {
  return client.compile(portable_source, {.language = is_cuda() ? Language::cuda : Language::opencl,
                                          .options = {"-include", kernels_folder() / "portable.h"},
                                          .name = "test"});
}

Program OnDevice::sample(std::string_view stem) const {
  return gpu().compile_file(kernels_folder() / fmt::format("{}.{}", stem, is_cuda() ? "cu" : "cl"));
}

std::string target_name(const testing::TestParamInfo<Target>& target) {
  return std::array{"opencl_cpu", "opencl_gpu", "cuda"}.at(std::size_t(target.param));
}

}  // namespace lull::test
