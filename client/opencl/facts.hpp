// Reading what a real driver answered.
#pragma once

#include <algorithm>
#include <cstring>

#include "client/opencl/answer.hpp"
#include "client/opencl/remote/device.hpp"

namespace lull::icd {

// Zeros stand for whatever the driver left out.
template <class T>
T fact(const remote::Answers& answers, cl_uint name) {
  T value{};
  if (const auto found = answers.find(name); found != answers.end())
    std::memcpy(&value, found->second.data(), std::min(sizeof value, found->second.size()));
  return value;
}

inline std::string text_fact(const remote::Answers& answers, cl_uint name) {
  const auto found = answers.find(name);
  return found == answers.end() ? "" : found->second.c_str();
}

inline void pass_on(const remote::Answers& answers, cl_uint name, const Answer& answer) {
  const auto found = answers.find(name);
  if (found == answers.end()) refuse_query(name);
  answer.raw(found->second);
}

}  // namespace lull::icd
