#include "daemon/device/opencl/back_end.hpp"

#include "daemon/compile/opencl/opencl_compiler.hpp"
#include "daemon/device/opencl/forwarding/answers.hpp"
#include "daemon/device/opencl/forwarding/forwarder.hpp"
#include "daemon/device/opencl/forwarding/sub_devices.hpp"
#include "daemon/device/opencl/memory.hpp"
#include "daemon/device/opencl/platforms.hpp"
#include "daemon/device/opencl/pocl_cache.hpp"
#include "daemon/device/opencl/program.hpp"
#include "daemon/device/opencl/stream.hpp"

namespace lull::daemon::opencl {
namespace {

class OpenclDevice final : public Device {
 public:
  OpenclDevice(cl_device_id device, int index)
      : context_(device),
        description_(describe(device, index)),
        traits_{.uses_host_memory = context_.is_cpu,
                .writes_completion = context_.waits_by_spinning,
                .has_interrupt = !context_.waits_by_spinning,
                .calls_back = context_.is_cpu,
                .times_for_free = !context_.waits_by_spinning,
                .shares_regions = context_.is_cpu,
                .compute_units = description_.compute_units(),
                // NVIDIA states a quarter of the card, and allows all of it.
                .largest_region = is_nvidia(device)
                                      ? description_.memory_bytes()
                                      : device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)},
        compiler_(make_opencl_compiler(context_.handle.get(), device)),
        forwarder_(make_forwarder(context_)) {}

  const wire::Device& description() const override { return description_; }
  const DeviceTraits& traits() const override { return traits_; }
  const Compiler& compiler() const override { return *compiler_; }
  Forwarder& forwarder() override { return *forwarder_; }

  std::unique_ptr<Program> load(const Binary& binary) override { return load_program(context_, binary); }
  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return std::make_unique<Buffer>(context_, bytes);
  }
  std::unique_ptr<Memory> pin(std::span<std::byte> pages) override {
    return std::make_unique<Buffer>(context_, pages);
  }
  std::unique_ptr<Stream> create_stream(std::atomic<std::uint64_t>& completion_word) override {
    return make_stream(context_, completion_word);
  }

 private:
  Context context_;
  wire::Device description_;
  DeviceTraits traits_;
  std::unique_ptr<Compiler> compiler_;
  std::unique_ptr<Forwarder> forwarder_;
};

}  // namespace

wire::Devices find_devices() {
  wire::Devices devices;
  if (const auto problem = provide_pocl_cache()) devices.add_problems("opencl: " + *problem);
  const std::vector<cl_device_id> all = all_devices();
  for (cl_device_id device : all) {
    const int index = devices.found_size();
    *devices.add_found() = describe(device, index);
  }
  if (all.empty() && devices.problems().empty())
    fail(ErrorCode::no_device, "no OpenCL driver offers a device; install pocl-opencl-icd to use the CPU");
  devices.set_platforms(platform_answers(all));
  return devices;
}

std::unique_ptr<Device> open_device(int index, std::string_view partition) {
  provide_pocl_cache();
  const std::vector<cl_device_id> devices = all_devices();
  if (std::size_t(index) >= devices.size()) fail(ErrorCode::no_device, "opencl:{} is gone", index);
  return std::make_unique<OpenclDevice>(sub_device(devices[index], partition), index);
}

}  // namespace lull::daemon::opencl
