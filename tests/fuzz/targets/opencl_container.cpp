// The input is a binary as a program brings it, and also the content of one with a right checksum.
#include "client/opencl/remote/container.hpp"
#include "proto/fail.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

void decode(std::string_view input) {
  const bool is_container = remote::from_container(input).has_value();
  wire::cl::Program program;
  if (!program.ParseFromArray(input.data(), int(input.size()))) {
    if (is_container) return;
    fail(ErrorCode::invalid_argument, "it is neither");
  }
  std::string binary = remote::to_container(program);
  const auto again = remote::from_container(binary);
  require(again && again->SerializeAsString() == program.SerializeAsString(),
          "a container keeps its program");
  binary[input.size() % binary.size()] ^= 1;
  require(!remote::from_container(binary), "damage is noticed");
}

Inputs seeds() {
  wire::cl::Program program;
  program.set_image("the driver's own");
  program.add_kernels()->set_name("k");
  return {program.SerializeAsString(), remote::to_container(program)};
}

const Target target("opencl_container", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
