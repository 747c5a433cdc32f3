#include "proto/messages.hpp"

#include <algorithm>

#include "proto/fail.hpp"
#include "proto/limits.hpp"
#include "proto/text.hpp"

namespace lull {
namespace {

template <class Repeated, class T>
void copy_sizes(const Repeated& from, std::array<T, 3>& to) {
  std::copy_n(from.begin(), std::min(from.size(), 3), to.begin());
}

// A conversion writes all the lanes into a slot of that size.
bool is_sound(const wire::Parameter& parameter) {
  const wire::Type& type = parameter.type();
  const bool has_lanes = type.scalar() != wire::Type::OPAQUE;
  return wire::Parameter::Kind_IsValid(parameter.kind()) && wire::Type::Scalar_IsValid(type.scalar()) &&
         type.width() <= UINT8_MAX && type.lanes() <= UINT8_MAX &&
         (!has_lanes || (type.width() && type.lanes())) && type.width() * type.lanes() <= type.size() &&
         (parameter.kind() != wire::Parameter::VALUE_OR_POINTER || type.size() == sizeof(void*));
}

}  // namespace

wire::Failure to_wire(const std::exception& error) {
  wire::Failure failure;
  if (const auto* own = dynamic_cast<const Error*>(&error)) {
    failure.set_code(wire::Failure::Code(own->code()));
    failure.set_driver_code(own->driver_code());
  }
  if (dynamic_cast<const std::bad_alloc*>(&error)) failure.set_code(wire::Failure::OUT_OF_MEMORY);
  failure.set_message(printable_lines(error.what()));
  return failure;
}

Error from_wire(const wire::Failure& failure) {
  return {ErrorCode(failure.code()), failure.message(), failure.driver_code()};
}

wire::Source to_wire(const Source& source) {
  wire::Source message;
  message.set_text(source.text);
  message.set_language(wire::Language(source.language));
  message.set_name(source.name);
  message.set_directory(source.directory.string());
  for (const std::string& option : source.options) message.add_options(option);
  return message;
}

Source from_wire(const wire::Source& message) {
  if (!wire::Language_IsValid(message.language()))
    fail(ErrorCode::invalid_argument, "there is no language number {}", int(message.language()));
  if (message.text().size() > max_source_bytes)
    fail(ErrorCode::invalid_argument, "the source is larger than {}", format_bytes(max_source_bytes));
  return {.text = message.text(),
          .language = language_of(Language(message.language()), message.name(), message.text()),
          .name = message.name().empty() ? "source" : message.name(),
          .directory = message.directory().empty() ? "/" : message.directory(),
          .options = {message.options().begin(), message.options().end()}};
}

wire::Signature to_wire(const Signature& signature) {
  wire::Signature message;
  message.set_name(signature.name);
  message.set_symbol(signature.symbol);
  for (const Parameter& parameter : signature.parameters) {
    wire::Parameter& entry = *message.add_parameters();
    entry.set_name(parameter.name);
    entry.set_type_name(parameter.type_name);
    entry.set_kind(wire::Parameter::Kind(parameter.kind));
    entry.set_read_only(parameter.read_only);
    wire::Type& type = *entry.mutable_type();
    type.set_scalar(wire::Type::Scalar(parameter.type.scalar));
    type.set_width(parameter.type.width);
    type.set_lanes(parameter.type.lanes);
    type.set_size(parameter.type.size);
  }
  return message;
}

Signature from_wire(const wire::Signature& message) {
  Signature signature{.name = message.name(), .symbol = message.symbol()};
  for (const wire::Parameter& entry : message.parameters()) {
    if (!is_sound(entry)) fail(ErrorCode::protocol, "the signature of '{}' is malformed", signature.name);
    const wire::Type& type = entry.type();
    signature.parameters.push_back(
        {.name = entry.name(),
         .type_name = entry.type_name(),
         .kind = Parameter::Kind(entry.kind()),
         .type = {Scalar(type.scalar()), std::uint8_t(type.width()), std::uint8_t(type.lanes()), type.size()},
         .read_only = entry.read_only()});
  }
  return signature;
}

wire::LaunchLimits to_wire(const LaunchLimits& limits) {
  wire::LaunchLimits message;
  message.set_exact_items(limits.exact_items);
  message.set_block_threads(limits.block_threads);
  message.mutable_block()->Assign(limits.block.begin(), limits.block.end());
  message.mutable_grid()->Assign(limits.grid.begin(), limits.grid.end());
  message.mutable_required_block()->Assign(limits.required_block.begin(), limits.required_block.end());
  message.set_preferred_threads(limits.preferred_threads);
  message.set_shared_bytes(limits.shared_bytes);
  return message;
}

LaunchLimits from_wire(const wire::LaunchLimits& message) {
  LaunchLimits limits{.exact_items = message.exact_items(),
                      .block_threads = message.block_threads(),
                      .preferred_threads = message.preferred_threads(),
                      .shared_bytes = message.shared_bytes()};
  copy_sizes(message.block(), limits.block);
  copy_sizes(message.grid(), limits.grid);
  copy_sizes(message.required_block(), limits.required_block);
  return limits;
}

wire::Reply done_reply(std::uint64_t id) {
  wire::Reply reply;
  reply.set_id(id);
  reply.mutable_done();
  return reply;
}

wire::Reply failure_reply(std::uint64_t id, const std::exception& error) {
  wire::Reply reply;
  reply.set_id(id);
  *reply.mutable_failure() = to_wire(error);
  return reply;
}

}  // namespace lull
