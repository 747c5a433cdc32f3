// The quick way through a run of launches that differ only in their arguments.
#include <boost/container/small_vector.hpp>

#include "daemon/worker/commands.hpp"
#include "daemon/worker/record_fields.hpp"

namespace lull::daemon {
namespace {

// One parameter of the run's first launch. An array stays in the same region, which is not looked up again.
struct Slot {
  std::uint32_t offset;
  std::uint32_t value_bytes;  // 0 for an array
  std::uint32_t region;
  Memory* memory;
};

}  // namespace

std::size_t Commands::repeat_last(RingReader& ring, std::size_t most) {
  Launch& launch = launches_.back();
  const std::span<const std::byte> first = last_record_;
  const auto model = read_at<LaunchRecord>(first);
  const LoadedProgram* program = tenant_.programs.find(model.program);
  // The client may have unloaded or replaced it since the first was decoded.
  if (!program || model.kernel >= program->kernels.size() ||
      program->kernels[model.kernel].kernel != launch.kernel)
    return 0;
  const KernelLayout& layout = program->kernels[model.kernel].layout;
  boost::container::small_vector<Slot, 8> slots;
  for (const LaunchArgument& argument : launch.arguments) {
    const std::uint32_t at = layout.slots[slots.size()];
    if (argument.value) {
      const std::size_t value_at = static_cast<const std::byte*>(argument.value) - first.data();
      const std::uint32_t bytes = padded(layout.signature.parameters[slots.size()].type.size);
      // Where either may be given, only the slow way tells a number from an array.
      if (value_at != at || !bytes) return 0;
      slots.push_back({at, bytes});
    } else {
      if (!argument.range.memory) return 0;
      slots.push_back({at, 0, std::uint32_t(read_at<Place>(first, at).region), argument.range.memory});
    }
  }

  std::byte* value = &records_[first.data() + first.size() - records_.get()];
  if (const std::size_t bytes = first.size() - sizeof model)
    most = std::min(most, (records_.get() + buffer_bytes - value) / bytes);
  const std::size_t before = arguments_.size();
  const std::size_t count = ring.read_repeats(
      model, most, [&, all = std::span(slots.data(), slots.size())](const std::byte* record) {
        for (const Slot& slot : all) {
          if (slot.value_bytes) {
            slot.value_bytes == 8 ? std::memcpy(value, record + slot.offset, 8)
                                  : std::memcpy(value, record + slot.offset, slot.value_bytes);
            arguments_.push_back({.value = std::exchange(value, value + slot.value_bytes)});
            continue;
          }
          const Place place = read_once<Place>(record + slot.offset);
          if (place.region != slot.region || !is_inside(place, *slot.memory)) return false;
          arguments_.push_back({.range = {slot.memory, place.offset, place.size}});
        }
        return true;
      });
  arguments_.resize(before + count * slots.size());
  launch.repeats = count;
  return count;
}

}  // namespace lull::daemon
