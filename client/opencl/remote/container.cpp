#include "client/opencl/remote/container.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace lull::remote {
namespace {

std::string header_for(std::string_view content) {
  return fmt::format("lull program 1 {:016x}\n", XXH64(content.data(), content.size(), 0));
}

}  // namespace

std::string to_container(const wire::cl::Program& program) {
  const std::string content = program.SerializeAsString();
  return header_for(content) + content;
}

std::optional<wire::cl::Program> from_container(std::string_view binary) {
  const std::string_view content = binary.substr(std::min(binary.size(), header_for("").size()));
  wire::cl::Program program;
  if (!binary.starts_with(header_for(content)) ||
      !program.ParseFromArray(content.data(), int(content.size())))
    return std::nullopt;
  return program;
}

}  // namespace lull::remote
