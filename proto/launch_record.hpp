#pragma once

#include <cstring>
#include <lull/signature.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "proto/launch_limits.hpp"
#include "proto/records.hpp"

namespace lull {

// A loaded kernel, as both ends of a ring know it.
struct KernelLayout {
  KernelLayout(ProgramId program, std::size_t index, Signature signature, const LaunchLimits& limits);

  ProgramId program;
  std::uint16_t index;
  Signature signature;
  LaunchLimits limits;
  std::vector<std::uint32_t> slots;  // each parameter's offset in the record
  std::size_t record_bytes = sizeof(LaunchRecord);
  std::uint64_t serial;  // no other kernel of this process ever has it
};

// The index of the kernel that `name` stands for, or of the only one if it is empty. Throws, listing them
// all.
std::size_t find_kernel(std::span<const Signature* const> kernels, std::string_view name);

// Fills the slot of a parameter that takes a value, or returns what is wrong.
std::optional<std::string> write_value(Type given, const void* data, const Parameter& wanted,
                                       std::byte* slot);
// Takes such a slot into a job's key.
std::uint32_t mix_value(std::uint32_t key, const Parameter& parameter, const std::byte* slot);

// Builds one launch record, and throws `invalid_argument` for whatever the kernel could not take.
class LaunchBuilder {
 public:
  LaunchBuilder(const KernelLayout& kernel, const Shape& shape, std::size_t argument_count);
  LaunchBuilder(const LaunchBuilder&) = delete;

  // Call one of these for each parameter.
  void set_value(std::size_t index, Type type, const void* data);
  void set_local(std::size_t index, std::uint64_t bytes);
  void set_array(std::size_t index, Type element, std::uint64_t offset, std::uint64_t bytes) {
    if (parameter(index).kind != Parameter::Kind::pointer || element != parameter(index).type)
      check_unlike_array(index, element, offset, bytes);
    place_array(index, {});
    add_to_key(bytes);
  }

  // Where an array is, which may be known only later. Without it, the kernel gets a null pointer.
  void place_array(std::size_t index, Place place) { std::memcpy(slot(index), &place, sizeof place); }

  ProgramId program() const { return kernel_.program; }
  LaunchRecord& record() { return *reinterpret_cast<LaunchRecord*>(record_); }
  RecordHeader& header() { return record().header; }

  [[noreturn]] void refuse(std::size_t index, std::string_view reason) const;

 private:
  void check_unlike_array(std::size_t index, Type element, std::uint64_t offset, std::uint64_t bytes) const;
  std::byte* slot(std::size_t index) { return record_ + kernel_.slots[index]; }
  const Parameter& parameter(std::size_t index) const { return kernel_.signature.parameters[index]; }
  [[noreturn]] void refuse_kind(std::size_t index, std::string_view given) const;
  void add_to_key(std::uint64_t value) { header().key.arguments = mix(header().key.arguments, value); }

  const KernelLayout& kernel_;
  alignas(LaunchRecord) std::array<std::byte, 512> usual_;
  std::vector<std::byte> large_;
  std::byte* record_ = usual_.data();
  std::uint64_t local_bytes_ = 0;
};

}  // namespace lull
