#include "proto/launch_record.hpp"

#include <fmt/format.h>

#include <atomic>

#include "proto/conversion.hpp"
#include "proto/fail.hpp"

namespace lull {
namespace {

using Kind = Parameter::Kind;

std::atomic<std::uint64_t> last_serial = 0;

std::size_t slot_bytes(const Parameter& parameter) {
  if (parameter.kind == Kind::value) return padded(parameter.type.size);
  return parameter.kind == Kind::local ? sizeof(std::uint64_t) : sizeof(Place);
}

std::string declaration(const Parameter& parameter) {
  return parameter.name.empty() ? parameter.type_name : parameter.type_name + " " + parameter.name;
}

[[noreturn]] void refuse_count(const Signature& signature, std::size_t given) {
  std::vector<std::string> declarations;
  for (const Parameter& each : signature.parameters) declarations.push_back(declaration(each));
  const std::size_t wanted = declarations.size();
  fail(ErrorCode::invalid_argument, "{}({}) takes {} argument{} but got {}{}", signature.name,
       fmt::join(declarations, ", "), wanted, wanted == 1 ? "" : "s", given,
       given < wanted ? fmt::format(": '{}' is missing", declarations[given]) : "");
}

LaunchRecord checked_record(const KernelLayout& kernel, const Shape& shape) {
  fit_shape(shape, kernel.limits, kernel.signature.name);
  JobKey key{.kernel = mix(std::uint32_t(kernel.program), kernel.index)};
  key.shape = mix(key.kernel, shape.items[0] + (shape.items[1] << 24) + (shape.items[2] << 44));
  key.arguments = key.shape =
      mix(key.shape, shape.block[0] + (shape.block[1] << 11) + (shape.block[2] << 22));
  return {.header = {.size = std::uint32_t(kernel.record_bytes), .kind = RecordKind::launch, .key = key},
          .program = kernel.program,
          .kernel = kernel.index,
          .shape = shape};
}

}  // namespace

KernelLayout::KernelLayout(ProgramId program, std::size_t index, Signature signature,
                           const LaunchLimits& limits)
    : program(program), index(index), signature(std::move(signature)), limits(limits), serial(++last_serial) {
  for (const Parameter& parameter : this->signature.parameters) {
    slots.push_back(record_bytes);
    record_bytes += slot_bytes(parameter);
  }
  if (record_bytes > max_record_bytes)
    fail(ErrorCode::invalid_argument, "the parameters of '{}' take more than {} bytes", this->signature.name,
         max_record_bytes);
  if (index > UINT16_MAX)
    fail(ErrorCode::invalid_argument, "a program has at most {} kernels", UINT16_MAX + 1);
}

std::size_t find_kernel(std::span<const Signature* const> kernels, std::string_view name) {
  std::vector<std::size_t> matches;
  std::vector<std::string_view> names;
  std::vector<std::string_view> matching_symbols;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const Signature& kernel = *kernels[index];
    if (kernel.symbol == name) return index;
    names.push_back(kernel.name);
    if (!name.empty() && kernel.name != name) continue;
    matches.push_back(index);
    matching_symbols.push_back(kernel.symbol);
  }
  if (matches.size() == 1) return matches.front();
  if (name.empty())
    fail(ErrorCode::invalid_argument, "the program has several kernels; name one of: {}",
         fmt::join(names, ", "));
  if (matches.empty())
    fail(ErrorCode::invalid_argument, "the program has no kernel '{}'; it has: {}", name,
         fmt::join(names, ", "));
  fail(ErrorCode::invalid_argument, "'{}' is overloaded; name one of: {}", name,
       fmt::join(matching_symbols, ", "));
}

std::optional<std::string> write_value(Type given, const void* data, const Parameter& wanted,
                                       std::byte* slot) {
  std::memset(slot, 0, slot_bytes(wanted));
  std::byte* out = slot + (wanted.kind == Kind::value ? 0 : offsetof(Place, size));
  if (given != wanted.type) return convert_value(given, data, wanted.type, out);
  std::memcpy(out, data, given.size);
  return std::nullopt;
}

std::uint32_t mix_value(std::uint32_t key, const Parameter& parameter, const std::byte* slot) {
  for (std::size_t at = 0; at < slot_bytes(parameter); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, slot + at, sizeof word);
    key = mix(key, word);
  }
  return key;
}

LaunchBuilder::LaunchBuilder(const KernelLayout& kernel, const Shape& shape, std::size_t argument_count)
    : kernel_(kernel) {
  if (argument_count != kernel.slots.size()) refuse_count(kernel.signature, argument_count);
  if (kernel.record_bytes > usual_.size()) {
    large_.resize(kernel.record_bytes);
    record_ = large_.data();
  }
  // Most jobs have the kernel and shape of the thread's last one.
  thread_local struct {
    std::uint64_t serial = 0;
    LaunchRecord record;
  } last;
  if (last.serial != kernel.serial || last.record.shape != shape)
    last = {kernel.serial, checked_record(kernel, shape)};
  new (record_) LaunchRecord(last.record);
}

void LaunchBuilder::set_value(std::size_t index, Type type, const void* data) {
  const Parameter& wanted = parameter(index);
  if (wanted.kind != Kind::value && wanted.kind != Kind::value_or_pointer) refuse_kind(index, "a value");
  if (const auto problem = write_value(type, data, wanted, slot(index))) refuse(index, *problem);
  header().key.arguments = mix_value(header().key.arguments, wanted, slot(index));
}

void LaunchBuilder::set_local(std::size_t index, std::uint64_t bytes) {
  if (parameter(index).kind != Kind::local) refuse_kind(index, "local memory");
  const std::uint64_t left = kernel_.limits.shared_bytes - local_bytes_;
  if (bytes == 0 || bytes > left)
    refuse(index, fmt::format("it can have 1 to {} bytes of local memory, not {}", left, bytes));
  local_bytes_ += bytes;
  std::memcpy(slot(index), &bytes, sizeof bytes);
}

void LaunchBuilder::check_unlike_array(std::size_t index, Type element, std::uint64_t offset,
                                       std::uint64_t bytes) const {
  const Parameter& wanted = parameter(index);
  if (wanted.kind != Kind::pointer && wanted.kind != Kind::value_or_pointer) refuse_kind(index, "an array");
  if (wanted.kind == Kind::pointer)
    if (const auto problem = check_array(element, offset, bytes, wanted.type)) refuse(index, *problem);
}

void LaunchBuilder::refuse(std::size_t index, std::string_view reason) const {
  fail(ErrorCode::invalid_argument, "argument {} of '{}' ({}): {}", index + 1, kernel_.signature.name,
       declaration(parameter(index)), reason);
}

void LaunchBuilder::refuse_kind(std::size_t index, std::string_view given) const {
  if (parameter(index).kind == Kind::unsupported) refuse(index, "lull cannot pass images, samplers or pipes");
  constexpr std::array wanted{"a value", "an array", "a size of local memory", "a number or an array"};
  refuse(index, fmt::format("it takes {}, not {}", wanted.at(std::size_t(parameter(index).kind)), given));
}

}  // namespace lull
