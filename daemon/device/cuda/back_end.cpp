#include "daemon/device/cuda/back_end.hpp"

#include <spdlog/spdlog.h>

#include <bit>
#include <cstdlib>

#include "daemon/compile/cuda/cuda_compiler.hpp"
#include "daemon/device/cuda/fused_function.hpp"
#include "daemon/device/cuda/stream.hpp"
#include "daemon/device/uuid.hpp"
#include "proto/lull.pb.h"
#include "proto/text.hpp"

namespace lull::daemon::cuda {
namespace {

constexpr const char* idle_ptx =
    ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry lull_idle() { ret; }\n";

void start_driver() { check(driver().cuInit(0), "start the CUDA driver"); }

CUdevice device_at(int index) {
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, index), "find the CUDA device");
  return device;
}

wire::Device describe(int index) {
  const CUdevice device = device_at(index);
  std::array<char, 256> name{};
  CUuuid uuid{};
  std::size_t memory = 0;
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device), "query the device");
  check(driver().cuDeviceGetUuid(&uuid, device), "query the device");
  check(driver().cuDeviceTotalMem(&memory, device), "query the device");

  wire::Device description;
  description.set_id(fmt::format("cuda:{}", index));
  description.set_name(printable(name.data()));
  description.set_driver("CUDA " + driver_version());
  description.set_uuid(to_text(std::bit_cast<Uuid>(uuid)));
  description.set_is_gpu(true);
  description.set_memory_bytes(memory);
  description.set_compute_units(attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  describe_parts(device, description);
  return description;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : device_(device_at(index)), description_(describe(index)) {
    traits_.largest_region = description_.memory_bytes();
    traits_.compute_units = description_.compute_units();
    create_context(device_);
    if (attribute(device_, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT))
      spdlog::warn("{} drives a display, whose watchdog ends kernels that run for seconds",
                   description_.id());
    slabs_.emplace(device_);
    idle_module_ = load_module(idle_ptx);
    idle_kernel_ = Function(device_, idle_module_.get(), "lull_idle").handle;
    chains_.emplace(idle_kernel_);
    compiler_ = make_cuda_compiler(10 * attribute(device_, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                       attribute(device_, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                                   assemble);
  }

  const wire::Device& description() const override { return description_; }
  const DeviceTraits& traits() const override { return traits_; }
  const Compiler& compiler() const override { return *compiler_; }

  std::unique_ptr<Program> load(const Binary& binary) override {
    return load_program(device_, binary, [this](CUmodule module) { chains_->forget(module); });
  }
  std::unique_ptr<Fusion> load_fusion(const FusedKernel& kernel) override {
    return std::make_unique<FusedFunction>(device_, kernel);
  }
  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override { return slabs_->allocate(bytes); }
  std::unique_ptr<Memory> inherit(const Deed& deed, std::uint64_t bytes) override {
    return slabs_->inherit(deed, bytes);
  }
  std::unique_ptr<Memory> pin(std::span<std::byte> pages) override { return pin_host_memory(pages); }
  std::unique_ptr<Stream> create_stream(std::atomic<std::uint64_t>& completion_word) override {
    return make_stream(completion_word, idle_kernel_, *chains_, false);
  }

  std::unique_ptr<Stream> create_urgent_stream(std::atomic<std::uint64_t>& completion_word) override {
    return make_stream(completion_word, idle_kernel_, *chains_, true);
  }
  std::unique_ptr<Stream> create_stream_on(Parts parts,
                                           std::atomic<std::uint64_t>& completion_word) override {
    return make_stream(completion_word, idle_kernel_, *chains_, false, green_context(device_, parts));
  }

 private:
  CUdevice device_;
  wire::Device description_;
  DeviceTraits traits_{.writes_completion = true,
                       .has_interrupt = true,
                       .shares_regions = true,
                       .has_stalling_calls = true,
                       .fuses = true};
  std::optional<Slabs> slabs_;
  Owned<CUmodule> idle_module_;
  CUfunction idle_kernel_ = nullptr;
  std::optional<Chains> chains_;
  std::unique_ptr<Compiler> compiler_;
};

}  // namespace

std::vector<wire::Device> find_devices() {
  start_driver();
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count the CUDA devices");
  std::vector<wire::Device> devices;
  devices.reserve(count);
  for (int index = 0; index < count; ++index) devices.push_back(describe(index));
  return devices;
}

std::unique_ptr<Device> open_device(int index) {
  // With the default of 8, further streams share hardware queues and wait for each other.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", /*overwrite=*/0);
  start_driver();
  return std::make_unique<CudaDevice>(index);
}

}  // namespace lull::daemon::cuda
