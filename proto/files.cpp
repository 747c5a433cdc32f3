#include "proto/files.hpp"

#include <fcntl.h>

#include <array>
#include <cstdlib>

#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull {

std::string read_file(const std::filesystem::path& file, std::size_t limit) {
  const std::string action = "read " + file.string();
  const Descriptor source(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!source) fail_with_errno(action, ErrorCode::invalid_argument);
  std::string content;
  std::array<char, 16384> piece;
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(source.get(), piece.data(), piece.size()))) {
    if (count < 0) fail_with_errno(action, ErrorCode::invalid_argument);
    content.append(piece.data(), count);
    if (content.size() > limit)
      fail(ErrorCode::invalid_argument, "cannot {}: it is larger than {}", action, format_bytes(limit));
  }
  return content;
}

std::filesystem::path configuration_home() {
  if (const char* chosen = std::getenv("XDG_CONFIG_HOME"); chosen && *chosen == '/') return chosen;
  const char* home = std::getenv("HOME");
  return home && *home == '/' ? std::filesystem::path(home) / ".config" : "";
}

}  // namespace lull
