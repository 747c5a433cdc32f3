#pragma once

#include <cstdint>
#include <filesystem>
#include <lull/memory.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace lull::cli {

// The sizes along an array's axes, rows first.
using Axes = std::vector<std::uint64_t>;

struct Layout {
  Type element;
  Axes axes;
};

// Nothing if the array is larger than any file can be, or has more axes than NumPy allows.
std::optional<std::uint64_t> size_in_bytes(const Layout& layout);

// A host array, and its layout in NumPy's terms.
struct Array {
  Layout layout;
  Memory memory;

  std::span<std::byte> bytes() const { return {memory.host_address(), memory.size_bytes()}; }
};

enum class FileFormat : std::uint8_t { raw, npy };

// By the extension. Refuses pictures, so that their encoded bytes are never taken for pixels.
FileFormat format_of(const std::filesystem::path& file);

}  // namespace lull::cli
