#include "daemon/supervisor/allotments.hpp"

#include "proto/fail.hpp"

namespace lull::daemon {

std::uint32_t parts_for(const wire::Device& device, std::uint32_t units) {
  const std::string label = Berth{device}.label();
  if (!device.parts() || !device.units_in_part())
    fail(ErrorCode::invalid_argument, "{} cannot be split: {}; leave out --units", label,
         device.id().starts_with("cuda:") ? "that takes green contexts, of CUDA 12.5 or later"
                                          : "its OpenCL driver makes no sub-devices");
  const std::uint32_t most = device.parts() * device.units_in_part();
  if (units > most)
    fail(ErrorCode::invalid_argument, "{} has {} units to share out, not {}", label, most, units);
  return (units - 1) / device.units_in_part() + 1;
}

std::shared_ptr<const Allotments::Share> Allotments::take(const Berth& berth, std::uint32_t units) const {
  const std::uint32_t wanted = parts_for(berth.device, units);
  std::erase_if(shares_, [](const auto& share) { return share.expired(); });
  std::vector<Parts> taken;
  for (const auto& each : shares_)
    if (const auto share = each.lock(); share->berth.shares_card_with(berth)) taken.push_back(share->parts);
  const Parts run = free_run(taken, berth.device.parts(), wanted);
  if (run.count < wanted)
    fail(ErrorCode::out_of_memory,
         "{}: {} units wanted, but other clients leave only {} in one piece; ask for fewer, or wait for one "
         "to end",
         berth.label(), units, run.count * berth.device.units_in_part());
  auto share = std::make_shared<const Share>(Share{berth, {run.first, wanted}});
  shares_.emplace_back(share);
  return share;
}

}  // namespace lull::daemon
