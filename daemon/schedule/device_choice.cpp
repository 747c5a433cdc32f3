#include "daemon/schedule/device_choice.hpp"

#include <algorithm>
#include <tuple>

#include "proto/fail.hpp"

namespace lull::daemon {
namespace {

std::string_view back_end_part(std::string_view id) { return id.substr(0, id.find(':')); }

bool is_well_formed(std::string_view wanted) {
  const std::string_view back_end = back_end_part(wanted);
  if (back_end != "cuda" && back_end != "opencl")
    return wanted == "auto" || wanted == "gpu" || wanted == "cpu";
  return back_end == wanted || (wanted.size() > back_end.size() + 1 &&
                                wanted.find_first_not_of("0123456789", back_end.size() + 1) == wanted.npos);
}

bool is_named(const wire::Device& device, std::string_view wanted) {
  if (wanted == "gpu" || wanted == "cpu") return device.is_gpu() == (wanted == "gpu");
  return wanted == "auto" || wanted == device.id() || wanted == back_end_part(device.id());
}

std::string inventory(const wire::Devices& devices) {
  std::string text = devices.found().empty() ? "\nThere are no devices." : "\nThere is:";
  for (const wire::Device& device : devices.found())
    text += fmt::format("\n  {} ({})", device.id(), device.name());
  for (const std::string& problem : devices.problems()) text += "\nNothing from " + problem;
  return text;
}

}  // namespace

bool is_alike(const wire::Device& one, const wire::Device& other) {
  return back_end_part(one.id()) == back_end_part(other.id()) && one.name() == other.name() &&
         one.uuid() == other.uuid();
}

bool is_same_card(const wire::Device& one, const wire::Device& other) {
  const bool are_twins = !one.uuid().empty() && one.uuid() == other.uuid() &&
                         back_end_part(one.id()) != back_end_part(other.id());
  return one.id() == other.id() || are_twins;
}

bool is_wanted(const wire::Devices& devices, std::string_view wanted, const wire::Device& device) {
  return std::ranges::any_of(devices.found(), [&](const wire::Device& named) {
    return is_named(named, wanted) && is_same_card(named, device);
  });
}

const wire::Device& choose_device(const wire::Devices& devices, std::string_view wanted,
                                  std::string_view back_end,
                                  const std::function<int(const wire::Device&)>& busyness) {
  if (wanted.empty()) wanted = "auto";
  if (!is_well_formed(wanted))
    fail(ErrorCode::invalid_argument,
         "'{}' is not a device; use auto, gpu, cpu, cuda, opencl, or an id such as cuda:0", wanted);

  const auto rank = [&](const wire::Device& device) {
    return std::tuple(!is_named(device, wanted), !device.is_gpu(), busyness(device));
  };
  const wire::Device* best = nullptr;
  for (const wire::Device& device : devices.found()) {
    if (is_wanted(devices, wanted, device) && (back_end.empty() || back_end == back_end_part(device.id())) &&
        (!best || rank(device) < rank(*best)))
      best = &device;
  }
  if (best) return *best;
  fail(ErrorCode::no_device, "no device{}{}.{}",
       wanted == "auto" ? "" : fmt::format(" that matches '{}'", wanted),
       back_end.empty() ? " was found"
                        : fmt::format(" runs {} programs", back_end == "cuda" ? "CUDA" : "OpenCL"),
       inventory(devices));
}

}  // namespace lull::daemon
