#include "daemon/worker/commands.hpp"

#include "daemon/worker/record_fields.hpp"

namespace lull::daemon {

Commands::Commands(const Tenant& tenant, const DeviceTraits& traits)
    : tenant_(tenant), traits_(traits), records_(std::make_unique_for_overwrite<std::byte[]>(buffer_bytes)) {
  arguments_.reserve(buffer_bytes / record_alignment);
}

void Commands::refill(RingReader& ring, bool stops_at_run) {
  next_ = 0;
  commands_.clear();
  launches_.clear();
  arguments_.clear();
  for (std::size_t used = 0;
       used < bytes_at_once && commands_.size() < commands_at_once && ring.unread_bytes();) {
    last_record_ = ring.read(&records_[used]);
    used += last_record_.size();
    decode(last_record_, commands_.emplace_back(), launches_.emplace_back());
    if (stops_at_run && commands_.size() == 1 && commands_[0].is_independent &&
        ring.repeats(read_at<LaunchRecord>(last_record_)))
      return;
  }
}

void Commands::decode(std::span<const std::byte> record, Command& command, Launch& launch) {
  const auto header = read_at<RecordHeader>(record);
  command.kind = header.kind;
  command.ends_job = header.ends_job;
  command.is_independent = header.independent && header.kind == RecordKind::launch;
  command.key = header.key;
  switch (header.kind) {
    case RecordKind::launch:
      return decode_launch(record, command, launch);
    case RecordKind::copy: {
      const auto copy = read_at<CopyRecord>(record);
      command.from = resolve(copy.from);
      command.to = resolve(copy.to);
      if (command.from.size != command.to.size) malformed("the ends of a copy differ in size");
      if (overlap(command.from, command.to)) malformed("the ends of a copy overlap");
      if (command.to.size && command.from.memory->is_host && command.to.memory->is_host &&
          !traits_.uses_host_memory)
        malformed("this device does not copy from host to host");
      return;
    }
    case RecordKind::zero:
      command.to = resolve_for_device(read_at<ZeroRecord>(record).place);
      return;
    case RecordKind::after: {
      const auto after = read_at<AfterRecord>(record);
      command.awaited = tenant_.queues.find(after.queue);
      command.awaited_sequence = after.sequence;
      command.continues_job = header.continues_job;
      if (!command.awaited) malformed("it names an unknown queue");
      return;
    }
    case RecordKind::until:
      read_at<UntilRecord>(record);
      command.kind = RecordKind::after;
      command.record = record.data();
      return;
    case RecordKind::dispatch:
      return decode_dispatch(record, command, launch);
    case RecordKind::box:
      return decode_box(record, command);
    case RecordKind::fill:
      return decode_fill(record, command);
  }
  malformed("its kind is unknown");
}

void Commands::decode_launch(std::span<const std::byte> record, Command& command, Launch& launch) {
  const auto fixed = read_at<LaunchRecord>(record);
  LoadedProgram* program = tenant_.programs.find(fixed.program);
  if (!program || fixed.kernel >= program->kernels.size()) malformed("it names an unknown kernel");
  LoadedKernel& kernel = program->kernels[fixed.kernel];
  const KernelLayout& layout = kernel.layout;
  if (record.size() != layout.record_bytes) malformed("its arguments do not match the kernel's parameters");
  if (kernel.last_shape != fixed.shape) {
    try {
      kernel.last_fitted = fit_shape(fixed.shape, layout.limits, layout.signature.name);
    } catch (const Error& error) {
      malformed(error.what());
    }
    // Jobs with the same grid are then alike.
    if (Shape& fitted = kernel.last_fitted; !layout.limits.exact_items)
      for (int axis = 0; axis < 3; ++axis)
        fitted.items[axis] = block_count(fitted, axis) * fitted.block[axis];
    kernel.last_shape = fixed.shape;
  }

  const std::size_t first = arguments_.size();
  std::uint64_t local_bytes = 0;
  for (std::size_t index = 0; index < layout.slots.size(); ++index) {
    const std::size_t slot = layout.slots[index];
    LaunchArgument& argument = arguments_.emplace_back();
    const Parameter::Kind kind = layout.signature.parameters[index].kind;
    if (kind == Parameter::Kind::value) {
      argument.value = &record[slot];
    } else if (kind == Parameter::Kind::local) {
      argument.range.size = read_at<std::uint64_t>(record, slot);
      if (argument.range.size > layout.limits.shared_bytes - local_bytes)
        malformed("it has too much local memory");
      local_bytes += argument.range.size;
    } else if (kind == Parameter::Kind::unsupported) {
      malformed("the kernel has a parameter that cannot be passed");
    } else if (const auto place = read_at<Place>(record, slot);
               kind == Parameter::Kind::pointer || place.region) {
      argument.range = resolve_for_device(place);
    } else {
      argument.value = &record[slot + offsetof(Place, size)];
    }
  }
  if (!fixed.shape.block[0]) command.tuner = kernel.tuner.get();
  command.fusions = program->fusions.get();
  launch = {kernel.kernel, kernel.last_fitted, std::span(arguments_).subspan(first)};
}

Range Commands::resolve(Place place) const {
  if (!place.region && !place.size) return {};
  const Region* region = tenant_.regions.find(RegionId(place.region));
  if (!region) malformed("it names an unknown region");
  Memory& memory = *region->memory;
  if (memory.pixel_bytes) malformed("it takes an image for a buffer");
  if (!is_inside(place, memory)) malformed("it reaches outside its region");
  return {&memory, place.offset, place.size};
}

Range Commands::resolve_for_device(Place place) const {
  const Range range = resolve(place);
  if (range.memory && range.memory->is_host && !traits_.uses_host_memory)
    malformed("this device does not work on host memory");
  return range;
}

}  // namespace lull::daemon
