#pragma once

#include <lull/program.hpp>

namespace lull::cli {

struct InspectedKernel {
  Signature signature;
  Inspection inspection;
};

struct InspectReport {
  DeviceInfo device;
  std::vector<InspectedKernel> kernels;
};

// As the source has it, or else from what a binary tells.
std::string type_text(const Parameter& parameter);

}  // namespace lull::cli
