#include "client/opencl/remote/dispatch.hpp"

#include "client/opencl/remote/program_state.hpp"
#include "client/opencl/remote/storage.hpp"

namespace lull::remote {
namespace {

using Kind = ParameterDescription::Kind;

static_assert(Kind(ArgumentKind::sampler) == Kind::sampler && Kind(ArgumentKind::local) == Kind::local);

}  // namespace

Dispatch::Dispatch(const Program& program, std::size_t kernel, const Range& range,
                   std::span<const Argument> arguments) {
  DispatchRecord record{.program = ProgramId(program.state().id),
                        .kernel = std::uint16_t(kernel),
                        .shape = {.dimensions = range.dimensions}};
  key_.shape = key_.kernel = mix(program.state().id, kernel);
  for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
    record.offset[axis] = range.offset[axis];
    record.shape.items[axis] = range.global[axis];
    // A size that is zero or too large to store becomes one that every device refuses.
    if (range.local[0])
      record.shape.block[axis] = range.local[axis] - 1 < UINT32_MAX ? range.local[axis] : UINT32_MAX;
    key_.shape = mix(mix(key_.shape, range.global[axis]), range.local[axis]);
  }
  key_.arguments = key_.shape;

  words_.resize(sizeof record / record_alignment);
  const std::vector<ParameterDescription>& parameters = program.kernels()[kernel].parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index)
    add(parameters[index].kind, arguments[index]);
  if (words_.size() > max_record_bytes / record_alignment)
    fail(ErrorCode::invalid_argument, "a kernel's arguments take more than {} bytes", max_record_bytes);
  record.header.size = words_.size() * record_alignment;
  record.header.key = key_;
  std::memcpy(words_.data(), &record, sizeof record);
}

void Dispatch::add(Kind kind, const Argument& argument) {
  if (kind == Kind::value) {
    words_.push_back(argument.value.size());
    const std::size_t first = words_.size();
    add_bytes(argument.value.data(), argument.value.size());
    for (std::size_t at = first; at < words_.size(); ++at) key_.arguments = mix(key_.arguments, words_[at]);
  } else if (kind == Kind::local) {
    words_.push_back(argument.local_bytes);
  } else if (kind == Kind::sampler) {
    const SamplerSlot slot{argument.sampler.normalized_coordinates, argument.sampler.addressing,
                           argument.sampler.filter};
    add_bytes(&slot, sizeof slot);
  } else {
    const Place place = argument.memory && *argument.memory ? place_of(*argument.memory) : Place();
    add_bytes(&place, sizeof place);
    key_.arguments = mix(key_.arguments, place.size);
  }
}

void Dispatch::add_bytes(const void* data, std::size_t bytes) {
  const std::size_t first = words_.size();
  words_.resize(first + padded(bytes) / record_alignment);
  if (bytes) std::memcpy(&words_[first], data, bytes);
}

}  // namespace lull::remote
