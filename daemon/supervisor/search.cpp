#include "daemon/supervisor/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/link/worker.pb.h"
#include "daemon/supervisor/driver_files.hpp"
#include "proto/text.hpp"

namespace lull::daemon {

Search::Search(EventLoop& loop, Children& children, Duration timeout, std::string_view back_end,
               Environment driver_variables, OnDone on_done)
    : loop_(loop),
      children_(children),
      timeout_(timeout),
      back_end_(back_end),
      driver_variables_(std::move(driver_variables)),
      on_done_(std::move(on_done)) {
  start(of_all_, {});
  impatience_ = loop_.after(timeout_ / 10, [this] { try_each_driver(); });
}

void Search::start(Probe& probe, const Environment& detour) {
  const auto conclude = [this, &probe](wire::Devices devices, std::string mishap) {
    probe = {probe.library, nullptr, nullptr, nullptr, true, std::move(devices), std::move(mishap)};
    review();
  };
  try {
    Children::Child child =
        children_.start({"--discover", back_end_}, overlaid(driver_variables_, detour), -1, [](auto&) {});
    probe.leash = children_.leash(child.pid);
    probe.channel = std::move(child.channel);
  } catch (const Error& error) {
    probe.timeout = loop_.after(0s, [this, conclude, error] { conclude(problem(error.what()), ""); });
    return;
  }
  probe.channel->listen<wire::Report>(
      [this, conclude](wire::Report& report, Descriptor) {
        conclude(report.has_fault() ? problem(report.fault().message()) : report.devices(), "");
      },
      [conclude](const std::optional<Error>&) { conclude({}, "crashed while listing its devices"); });
  probe.timeout = loop_.after(timeout_, [this, conclude] {
    listing_.has_hung = true;
    conclude({}, fmt::format("hung: it did not list its devices within {:g} s",
                             std::chrono::duration<double>(timeout_).count()));
  });
}

void Search::try_each_driver() {
  if (!std::exchange(impatience_, nullptr) || back_end_ != "opencl") return;
  for (const std::string& library : opencl_drivers(children_.environment_for(driver_variables_)))
    start(of_each_.emplace_back(Probe{library}), only_opencl_drivers({library}));
}

void Search::review() {
  if (!of_all_.is_done) return;
  if (of_all_.mishap.empty()) return finish(of_all_);
  if (of_the_sound_) return finish(*of_the_sound_);
  try_each_driver();
  if (!std::ranges::all_of(of_each_, &Probe::is_done)) return;

  std::vector<std::string> sound;
  for (const Probe& probe : of_each_) {
    if (!probe.devices.found().empty()) sound.push_back(probe.library);
    if (!probe.mishap.empty())
      listing_.devices.MergeFrom(problem(fmt::format("{} {}", printable(probe.library), probe.mishap)));
  }
  if (listing_.devices.problems().empty()) listing_.devices = problem("a driver " + of_all_.mishap);
  if (sound.empty()) return finish({});
  listing_.detour = only_opencl_drivers(sound);
  start(of_the_sound_.emplace(Probe{}), listing_.detour);
}

void Search::finish(const Probe& probe) {
  listing_.devices.MergeFrom(probe.mishap.empty() ? probe.devices : problem("a driver " + probe.mishap));
  std::exchange(on_done_, nullptr)(std::move(listing_));
}

wire::Devices Search::problem(std::string_view reason) const {
  wire::Devices none;
  none.add_problems(fmt::format("{}: {}", back_end_, reason));
  return none;
}

}  // namespace lull::daemon
