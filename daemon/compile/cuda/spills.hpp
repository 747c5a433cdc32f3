#pragma once

#include <cstdio>
#include <optional>
#include <string>

namespace lull::daemon::cuda {

struct Spills {
  unsigned stored_bytes = 0;
  unsigned registers = 0;  // that the kernel had
};

// From what a verbose run of the assembler says.
inline std::optional<Spills> read_spills(const std::string& remarks, const std::string& symbol) {
  const std::size_t start = remarks.find("Function properties for " + symbol + '\n');
  const std::size_t frame = remarks.find("stack frame, ", start);
  const std::size_t used = remarks.find("Used ", frame);
  Spills spills;
  if (used == std::string::npos ||
      std::sscanf(&remarks[frame], "stack frame, %u bytes spill stores", &spills.stored_bytes) != 1 ||
      std::sscanf(&remarks[used], "Used %u registers", &spills.registers) != 1)
    return std::nullopt;
  return spills;
}

}  // namespace lull::daemon::cuda
