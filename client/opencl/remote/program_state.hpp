#pragma once

#include <mutex>

#include "client/opencl/remote/program.hpp"

namespace lull::remote {

struct Program::State {
  std::shared_ptr<Connection> connection;
  std::uint32_t id = 0;
  std::shared_ptr<void> unloading;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  bool may_print = false;
  std::vector<KernelDescription> kernels;

  std::string description;  // a wire::cl::Program without its image
  std::mutex fetching;
  std::string binary;
};

}  // namespace lull::remote
