#include "client/bench/setup.hpp"

#include <algorithm>
#include <fstream>

#include "client/bench/hold_jobs.hpp"
#include "kernel_source.hpp"
#include "proto/fail.hpp"
#include "proto/terms.hpp"

namespace lull::bench {
namespace {

struct Choice {
  ShortText id, name, driver, uuid;
  bool is_gpu;
  int twins_before;
  ShortText under_opencl, cpu;
};

std::string_view back_end_of(const DeviceInfo& device) {
  return std::string_view(device.id).substr(0, device.id.find(':'));
}

// CUDA first, since the targets are for it, and then GPUs.
Choice choose_among(const Devices& devices, const std::string& wanted) {
  const auto merit = [&](const DeviceInfo& device) {
    const bool fits = wanted == "auto" || wanted == device.id || wanted == back_end_of(device) ||
                      wanted == (device.is_gpu ? "gpu" : "cpu");
    return fits ? 1 + int(device.is_gpu) + int(back_end_of(device) == "cuda") : 0;
  };
  const auto best = std::ranges::max_element(devices.found, {}, merit);
  if (best == devices.found.end() || merit(*best) == 0) {
    std::string known;
    for (const DeviceInfo& device : devices.found) known += fmt::format("; {} is {}", device.id, device.name);
    for (const std::string& problem : devices.problems) known += "; " + problem;
    fail(ErrorCode::no_device, "no device fits '{}'{}", wanted, known);
  }
  const int twins = std::count_if(devices.found.begin(), best, [&](const DeviceInfo& other) {
    return other.name == best->name && back_end_of(other) == back_end_of(*best);
  });
  Choice choice{{best->id}, {best->name}, {best->driver}, {best->uuid}, best->is_gpu, twins};
  for (const DeviceInfo& device : devices.found) {
    const bool is_same = device.id == best->id || (!best->uuid.empty() && device.uuid == best->uuid);
    if (is_same && back_end_of(device) == "opencl") choice.under_opencl = {device.id};
    if (!device.is_gpu && (is_same || *choice.cpu.get() == '\0')) choice.cpu = {device.id};
  }
  return choice;
}

// Containers often have NVIDIA's OpenCL but not the file that announces it.
Variables announce_nvidia_opencl(const Scratch& scratch) {
  std::filesystem::create_directory(scratch / "vendors");
  scratch.write("vendors/nvidia.icd", "libnvidia-opencl.so.1\n");
  return {{"OCL_ICD_VENDORS", scratch / "vendors/"}};
}

}  // namespace

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "lull-bench-XXXXXX";
  if (!::mkdtemp(pattern.data())) fail_with_errno("make " + pattern);
  folder_ = std::filesystem::absolute(pattern);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view content) const {
  std::filesystem::path file = folder_ / name;
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush))
    fail_with_errno("write " + file.string());
  return file;
}

Setup::Setup(const Settings& settings) : Settings(settings), binary(scratch / "kernels.bin") {
  // The run has default settings.
  for (const char* name : {"LULL_DEVICE", "LULL_GROUP", "LULL_TIMEOUT", "LULL_WAIT"}) ::unsetenv(name);
  for (const TermName& term : term_names) ::unsetenv(term.variable);
  enter();

  const Choice choice = [&] {
    const PrivateDaemon daemon(*this);
    return in_child(patience, [&] { return choose_among(connect().devices(), device); });
  }();
  chosen = {choice.id.get(), choice.name.get(), choice.driver.get(), choice.uuid.get(), choice.is_gpu};
  chosen_under_opencl = choice.under_opencl.get();
  cpu = choice.cpu.get();

  const auto locate_and_compile = [&] {
    set_variables(driver_variables);
    const direct::Address found = direct::locate(chosen, choice.twins_before);
    scratch.write(binary.filename(), direct::open(found, direct::Waiting::spin)->compile(kernel_source));
    return found;
  };
  try {
    address = in_child(patience, locate_and_compile);
  } catch (const Error&) {
    if (back_end_of(chosen) == "cuda" || !chosen.is_gpu) throw;
    driver_variables = announce_nvidia_opencl(scratch);
    address = in_child(patience, locate_and_compile);
  }

  source = write_source("kernels", kernel_source);
  if (!is_cuda()) ticks_per_second = on_driver(*this, direct::Waiting::spin, measure_ticks_per_second);
}

void Setup::enter() const {
  set_variables({{"LULL_SOCKET", PrivateDaemon::socket(*this)},
                 {"XDG_CACHE_HOME", scratch / "cache"},
                 {"XDG_CONFIG_HOME", scratch / "config"}});
}

std::filesystem::path Setup::write_source(const std::string& stem, std::string_view text) const {
  return scratch.write(stem + (is_cuda() ? ".cu" : ".cl"), text);
}

std::filesystem::path installed_file(const std::filesystem::path& relative) {
  return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / relative).lexically_normal();
}

}  // namespace lull::bench
