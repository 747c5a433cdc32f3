#include "daemon/device/opencl/forwarding/commands.hpp"

#include "daemon/device/opencl/forwarding/image.hpp"
#include "daemon/device/opencl/memory.hpp"
#include "daemon/device/opencl/program.hpp"

namespace lull::daemon::opencl {
namespace {

static_assert(std::is_same_v<Sizes::value_type, std::size_t>);

Error as_refusal(const Error& error) {
  return {ErrorCode::invalid_argument, error.what(), error.driver_code()};
}

// Null unless it is host memory. Going by its address also on a CPU device spares the checks that a driver
// makes when both ends are one buffer, as two parts of a slab are.
std::byte* host_address(const Range& range) {
  return range.memory->is_host ? buffer_of(range).host_address() + range.offset : nullptr;
}

// PoCL would abort, and take a whole group with it.
void check_local_memory(const Launch& launch, std::uint64_t left) {
  for (std::size_t index = 0; index < launch.arguments.size(); ++index)
    if (launch.kernel->takes[index] == ArgumentKind::local &&
        __builtin_sub_overflow(left, launch.arguments[index].range.size, &left))
      throw Error(ErrorCode::invalid_argument, "the arguments take more local memory than the device has",
                  CL_OUT_OF_RESOURCES);
}

}  // namespace

template <class Enqueue, class... Arguments>
Owned<cl_event> ForwardedCommands::enqueue(Enqueue function, Arguments... arguments) const try {
  cl_event event = nullptr;
  check(function(queue_, arguments..., 0, nullptr, wants_events_ ? &event : nullptr), "enqueue a command");
  return Owned<cl_event>(event);
} catch (const Error& error) {
  throw as_refusal(error);
}

Owned<cl_event> ForwardedCommands::launch(const Launch& launch) {
  cl_kernel kernel = static_cast<Function*>(launch.kernel)->handle.get();
  check_local_memory(launch, context_.local_bytes);
  for (cl_uint index = 0; index < launch.arguments.size(); ++index)
    set_argument(kernel, index, launch.kernel->takes[index], launch.arguments[index]);
  const Shape& shape = launch.shape;
  const Sizes block{shape.block[0], shape.block[1], shape.block[2]};
  return enqueue(driver().clEnqueueNDRangeKernel, kernel, shape.dimensions, launch.offset->data(),
                 shape.items.data(), block[0] ? block.data() : nullptr);
}

void ForwardedCommands::set_argument(cl_kernel kernel, cl_uint index, ArgumentKind kind,
                                     const LaunchArgument& argument) try {
  const auto set = [&](std::size_t size, const void* data) {
    check(driver().clSetKernelArg(kernel, index, size, data), "pass an argument");
  };
  const Range& range = argument.range;
  if (kind == ArgumentKind::value || kind == ArgumentKind::local) return set(range.size, argument.value);
  if (kind == ArgumentKind::sampler) {
    cl_sampler sampler = sampler_for(*static_cast<const SamplerSlot*>(argument.value));
    return set(sizeof(cl_sampler), &sampler);
  }
  cl_mem memory = nullptr;
  if (kind == ArgumentKind::image) memory = image_in(range);
  if (range.size) memory = buffer_of(range).view(range.offset, range.size);
  set(sizeof(cl_mem), &memory);
} catch (const Error& error) {
  throw as_refusal(error);
}

cl_sampler ForwardedCommands::sampler_for(const SamplerSlot& slot) {
  const std::array key{cl_bool(slot.normalized_coordinates != 0), slot.addressing,
                       cl_filter_mode(slot.filter)};
  if (const auto found = samplers_.find(key); found != samplers_.end()) return found->second.get();
  auto sampler =
      create("create a sampler", driver().clCreateSampler, context_.handle.get(), key[0], key[1], key[2]);
  return (samplers_[key] = std::move(sampler)).get();
}

Owned<cl_event> ForwardedCommands::copy(const Range& from, const Range& to, const BoxRecord& box) const {
  const std::size_t* extent = box.extent.data();
  const std::size_t* source = box.from.origin.data();
  const std::size_t* target = box.to.origin.data();
  if (from.memory->pixel_bytes && to.memory->pixel_bytes)
    return enqueue(driver().clEnqueueCopyImage, image_in(from), image_in(to), source, target, extent);
  if (from.memory->pixel_bytes)
    return host_address(to) ? enqueue(driver().clEnqueueReadImage, image_in(from), CL_FALSE, source, extent,
                                      0, 0, host_address(to))
                            : enqueue(driver().clEnqueueCopyImageToBuffer, image_in(from),
                                      buffer_of(to).handle(), source, extent, to.offset);
  if (to.memory->pixel_bytes)
    return host_address(from) ? enqueue(driver().clEnqueueWriteImage, image_in(to), CL_FALSE, target, extent,
                                        0, 0, host_address(from))
                              : enqueue(driver().clEnqueueCopyBufferToImage, buffer_of(from).handle(),
                                        image_in(to), from.offset, target, extent);
  return copy_rectangle(from, to, box);
}

Owned<cl_event> ForwardedCommands::copy_rectangle(const Range& from, const Range& to,
                                                  const BoxRecord& box) const {
  const Sizes source{from.offset};
  const Sizes target{to.offset};
  const Sizes start{};
  const std::size_t* extent = box.extent.data();
  if (std::byte* address = host_address(to))
    return enqueue(driver().clEnqueueReadBufferRect, buffer_of(from).handle(), CL_FALSE, source.data(),
                   start.data(), extent, box.from.row_pitch, box.from.slice_pitch, box.to.row_pitch,
                   box.to.slice_pitch, address);
  if (const std::byte* address = host_address(from))
    return enqueue(driver().clEnqueueWriteBufferRect, buffer_of(to).handle(), CL_FALSE, target.data(),
                   start.data(), extent, box.to.row_pitch, box.to.slice_pitch, box.from.row_pitch,
                   box.from.slice_pitch, address);
  return enqueue(driver().clEnqueueCopyBufferRect, buffer_of(from).handle(), buffer_of(to).handle(),
                 source.data(), target.data(), extent, box.from.row_pitch, box.from.slice_pitch,
                 box.to.row_pitch, box.to.slice_pitch);
}

Owned<cl_event> ForwardedCommands::fill(const Range& to, const FillRecord& fill) const {
  if (to.memory->pixel_bytes)
    return enqueue(driver().clEnqueueFillImage, image_in(to), fill.pattern.data(), fill.to.origin.data(),
                   fill.extent.data());
  return enqueue(driver().clEnqueueFillBuffer, buffer_of(to).handle(), fill.pattern.data(),
                 fill.pattern_bytes, to.offset, to.size);
}

}  // namespace lull::daemon::opencl
