#include "daemon/compile/stored_binary.hpp"

#include "daemon/compile/stored_binary.pb.h"
#include "proto/messages.hpp"

namespace lull::daemon {

std::string to_bytes(const Binary& binary) {
  wire::StoredBinary stored;
  stored.set_image(binary.image);
  stored.set_ptx(binary.ptx);
  stored.set_log(binary.log);
  for (const Signature& kernel : binary.kernels) *stored.add_kernels() = to_wire(kernel);
  for (const std::string& option : binary.nvrtc_options) stored.add_nvrtc_options(option);
  for (const std::string& tie : binary.block_ties) stored.add_block_ties(tie);
  return stored.SerializeAsString();
}

std::optional<Binary> binary_from(std::string_view bytes) try {
  wire::StoredBinary stored;
  if (!stored.ParseFromArray(bytes.data(), int(bytes.size()))) return std::nullopt;
  Binary binary{.image = stored.image(), .ptx = stored.ptx(), .log = stored.log()};
  for (const wire::Signature& kernel : stored.kernels()) binary.kernels.push_back(from_wire(kernel));
  binary.nvrtc_options.assign(stored.nvrtc_options().begin(), stored.nvrtc_options().end());
  binary.block_ties.assign(stored.block_ties().begin(), stored.block_ties().end());
  return binary;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace lull::daemon
