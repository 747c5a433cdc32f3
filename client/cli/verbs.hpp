// What `lull` can do. Each verb throws a lull::Error if it fails.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lull::cli {

// As the user typed them.
struct RunOptions {
  std::string file;
  std::string kernel;
  std::vector<std::string> arguments;
  std::optional<std::string> over;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::string shared = "0";
  std::string repeat = "1";
  std::string device;
  std::string wait;
  std::string group;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
};

enum class Format : std::uint8_t { text, json };

void run(const RunOptions& options, Format format);
void status(Format format);
void devices(Format format);
void stop();

// Becomes lull-bench. `arguments` ends with a null pointer, and its first word is replaced.
[[noreturn]] void bench(char** arguments);

}  // namespace lull::cli
