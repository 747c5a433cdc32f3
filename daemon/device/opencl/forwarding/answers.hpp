#pragma once

#include <span>

#include "daemon/device/opencl/driver.hpp"
#include "proto/opencl.pb.h"

namespace lull::daemon::opencl {

using Answers = google::protobuf::RepeatedPtrField<wire::cl::Answer>;

// Adds what a clGet...Info function gives for each name from `first` to `last` that it knows.
template <class Query, class... Arguments>
void add_answers(Answers& answers, cl_uint first, cl_uint last, Query function, Arguments... arguments) {
  for (cl_uint name = first; name <= last; ++name) {
    std::size_t size = 0;
    if (function(arguments..., name, 0, nullptr, &size) != CL_SUCCESS) continue;
    std::string value(size, '\0');
    if (size && function(arguments..., name, size, value.data(), nullptr) != CL_SUCCESS) continue;
    wire::cl::Answer& answer = *answers.Add();
    answer.set_name(name);
    answer.set_value(std::move(value));
  }
}

void add_device_answers(Answers& answers, cl_device_id device);

// A wire::cl::Platforms. `numbered` is what `all_devices` gave.
std::string platform_answers(std::span<const cl_device_id> numbered);

}  // namespace lull::daemon::opencl
