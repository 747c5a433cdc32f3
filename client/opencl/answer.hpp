#pragma once

#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "client/opencl/refusal.hpp"

namespace lull::icd {

// Where a clGet*Info call wants its result.
class Answer {
 public:
  Answer(std::size_t room, void* to, std::size_t* size) : room_(room), to_(to), size_(size) {}

  // The type has to be named, since it is part of the interface.
  template <class T>
  void value(const std::type_identity_t<T>& value) const {
    bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): handles are pointers
  }

  template <class T>
  void list(const std::vector<T>& values) const {
    bytes(values.data(), values.size() * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }

  void text(const std::string& text) const { bytes(text.c_str(), text.size() + 1); }
  void raw(std::string_view raw) const { bytes(raw.data(), raw.size()); }
  void nothing() const { bytes(nullptr, 0); }

  // For a result that the caller fills in. Null if only its size is wanted.
  void* reserve(std::size_t count) const {
    if (to_ && room_ < count) refuse(CL_INVALID_VALUE, "the answer takes {} bytes, not {}", count, room_);
    if (size_) *size_ = count;
    return to_;
  }

 private:
  void bytes(const void* from, std::size_t count) const {
    if (void* to = reserve(count); to && count) std::memcpy(to, from, count);
  }

  std::size_t room_;
  void* to_;
  std::size_t* size_;
};

[[noreturn]] inline void refuse_query(cl_uint name) {
  refuse(CL_INVALID_VALUE, "{:#x} is no such query", name);
}

// For the calls that fill an array of `room` entries, and tell how many there are.
template <class T, class Values>
void give_entries(const Values& values, cl_uint room, T* to, cl_uint* count) {
  for (std::size_t index = 0; to && index < room && index < values.size(); ++index) to[index] = values[index];
  if (count) *count = values.size();
}

// A list of names and values with its closing zero, or nothing for a null pointer.
template <class T>
std::vector<T> copy_properties(const T* properties) {
  if (!properties) return {};
  const T* end = properties;
  while (*end) end += 2;
  return {properties, end + 1};
}

// Calls `take(name, value)` for each pair, and refuses a name that comes twice with `code`.
template <class T, class Take>
void for_each_property(const std::vector<T>& properties, cl_int code, Take take) {
  for (std::size_t index = 0; index + 1 < properties.size(); index += 2) {
    for (std::size_t earlier = 0; earlier < index; earlier += 2)
      if (properties[earlier] == properties[index])
        refuse(code, "property {:#x} comes twice", properties[index]);
    take(properties[index], properties[index + 1]);
  }
}

}  // namespace lull::icd
