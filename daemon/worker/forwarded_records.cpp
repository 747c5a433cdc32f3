// Checks the records of opencl_records.hpp: that each stays inside its own client's memory, and gives the
// driver no number where it expects a handle.
#include <algorithm>

#include "daemon/worker/commands.hpp"
#include "daemon/worker/record_fields.hpp"

namespace lull::daemon {
namespace {

bool is_image(const Range& range) { return range.memory && range.memory->pixel_bytes; }

std::uint64_t times_plus(std::uint64_t factor, std::uint64_t other, std::uint64_t more = 0) {
  std::uint64_t result = 0;
  if (__builtin_mul_overflow(factor, other, &result) || __builtin_add_overflow(result, more, &result))
    malformed("it reaches outside its region");
  return result;
}

// From the first byte that a copy touches at one end to its last.
std::uint64_t reach_of(const BoxEnd& end, const Sizes& extent, const Range& other_end) {
  if (is_image(other_end))
    return times_plus(times_plus(extent[0], extent[1]), times_plus(extent[2], other_end.memory->pixel_bytes));
  // The driver would put pitches of its own in the place of zeros.
  if (!end.row_pitch || !end.slice_pitch) malformed("a rectangle has no pitch");
  return times_plus(extent[2] - 1, end.slice_pitch, times_plus(extent[1] - 1, end.row_pitch, extent[0]));
}

Shape checked(Shape shape) {
  if (shape.dimensions < 1 || shape.dimensions > 3) malformed("a shape has 1 to 3 dimensions");
  const bool has_block = shape.block[0];
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    if (axis >= shape.dimensions) shape.items[axis] = shape.block[axis] = 1;
    if (!has_block) shape.block[axis] = 0;
    if (has_block && !shape.block[axis]) malformed("its block is empty");
  }
  return shape;
}

}  // namespace

void Commands::decode_dispatch(std::span<const std::byte> record, Command& command, Launch& launch) {
  const auto fixed = read_at<DispatchRecord>(record);
  const LoadedProgram* program = tenant_.programs.find(fixed.program);
  Kernel* kernel = program ? program->program->forwarded_kernel(fixed.kernel) : nullptr;
  if (!kernel) malformed("it names an unknown kernel");

  const std::size_t first = arguments_.size();
  std::size_t at = sizeof fixed;
  const auto next = [&]<class Slot>(Slot& slot) {
    slot = read_at<Slot>(record, std::exchange(at, at + sizeof slot));
  };
  for (const ArgumentKind kind : kernel->takes) {
    LaunchArgument argument;
    if (kind == ArgumentKind::value || kind == ArgumentKind::local) {
      next(argument.range.size);
    } else if (Place place; kind == ArgumentKind::buffer || kind == ArgumentKind::image) {
      next(place);
      argument.range = kind == ArgumentKind::image ? resolve_either(place) : resolve_for_device(place);
      if (kind == ArgumentKind::image && !is_image(argument.range))
        malformed("it takes a buffer for an image");
    } else if (kind != ArgumentKind::sampler) {
      malformed("the kernel has a parameter that cannot be passed");
    }
    if (kind == ArgumentKind::value || kind == ArgumentKind::sampler) {
      const std::uint64_t bytes = kind == ArgumentKind::value ? argument.range.size : sizeof(SamplerSlot);
      if (bytes > record.size() - at) malformed("it is too short for its kind");
      argument.value = record.data() + std::exchange(at, at + padded(bytes));
    }
    arguments_.push_back(argument);
  }
  if (at != record.size()) malformed("its arguments do not match the kernel's parameters");

  command.kind = RecordKind::launch;
  command.may_print = kernel->may_print;
  launch = {kernel, checked(fixed.shape), std::span(arguments_).subspan(first),
            &reinterpret_cast<const DispatchRecord*>(record.data())->offset};
}

void Commands::decode_box(std::span<const std::byte> record, Command& command) const {
  const auto box = read_at<BoxRecord>(record);
  command.record = record.data();
  command.from = resolve_either(box.from.place);
  command.to = resolve_either(box.to.place);
  if (!command.from.memory || !command.to.memory || std::ranges::count(box.extent, 0))
    malformed("a copy is empty");
  if ((!is_image(command.from) && reach_of(box.from, box.extent, command.to) > command.from.size) ||
      (!is_image(command.to) && reach_of(box.to, box.extent, command.from) > command.to.size))
    malformed("it reaches outside its region");
  if (command.from.memory->is_host && command.to.memory->is_host && !traits_.uses_host_memory)
    malformed("this device does not copy from host to host");
}

void Commands::decode_fill(std::span<const std::byte> record, Command& command) const {
  const auto fill = read_at<FillRecord>(record);
  command.record = record.data();
  command.to = resolve_either(fill.to.place);
  if (!is_image(command.to)) command.to = resolve_for_device(fill.to.place);
  if (!command.to.memory || fill.pattern_bytes > fill.pattern.size())
    malformed("a fill has no target or too long a pattern");
}

Range Commands::resolve_either(Place place) const {
  const Region* region = tenant_.regions.find(RegionId(place.region));
  return region && region->memory->pixel_bytes ? Range{region->memory.get()} : resolve(place);
}

}  // namespace lull::daemon
