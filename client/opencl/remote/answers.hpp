#pragma once

#include "client/opencl/remote/device.hpp"
#include "proto/opencl.pb.h"

namespace lull::remote {

inline Answers from_wire(const google::protobuf::RepeatedPtrField<wire::cl::Answer>& list) {
  Answers answers;
  for (const wire::cl::Answer& answer : list) answers[answer.name()] = answer.value();
  return answers;
}

}  // namespace lull::remote
