#include "client/cli/array.hpp"

#include <strings.h>

#include <algorithm>

#include "proto/fail.hpp"

namespace lull::cli {

std::optional<std::uint64_t> size_in_bytes(const Layout& layout) {
  constexpr std::size_t max_axes = 64;
  if (layout.axes.size() > max_axes) return std::nullopt;
  std::int64_t bytes = layout.element.size;
  for (const std::uint64_t size : layout.axes)
    if (__builtin_mul_overflow(bytes, std::max<std::uint64_t>(size, 1), &bytes)) return std::nullopt;
  return std::ranges::count(layout.axes, 0U) ? 0 : bytes;
}

FileFormat format_of(const std::filesystem::path& file) {
  const auto is_extension = [&](const char* known) {
    return ::strcasecmp(file.extension().c_str(), known) == 0;
  };
  constexpr std::array pictures{".png", ".jpg", ".jpeg", ".pnm", ".pbm", ".pgm", ".ppm"};
  if (std::ranges::any_of(pictures, is_extension))
    fail(ErrorCode::invalid_argument,
         "{}: pictures are not supported; use a .npy file for pixels, or another extension for raw bytes",
         file.string());
  return is_extension(".npy") ? FileFormat::npy : FileFormat::raw;
}

}  // namespace lull::cli
