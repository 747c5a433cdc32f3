// What `lull` can do. Each verb throws a lull::Error if it fails.
#pragma once

#include <cstdint>
#include <lull/status.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lull::cli {

// By the names in `term_names`.
using TermOptions = std::map<std::string, std::optional<std::string>>;

// As the user typed them. What is left out comes from the variables.
struct ClientOptions {
  std::optional<std::string> device;
  std::optional<std::string> wait;
  std::optional<std::string> group;
  std::optional<std::string> timeout;
  std::optional<std::string> units;
  TermOptions terms;
};

struct RunOptions : ClientOptions {
  std::string file;
  std::string kernel;
  std::vector<std::string> arguments;
  std::optional<std::string> over;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::string shared = "0";
  std::string repeat = "1";
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
};

struct UnitOptions {
  std::string name;
  bool is_users = false;
};

enum class Format : std::uint8_t { text, json };

void run(const RunOptions& options, Format format);
// It takes the file, the kernel, the device and the compiler's options.
void inspect(const RunOptions& options, Format format);
void status(Format format);
void devices(Format format);
void stop();
void set(const std::string& target, const RuleChange& change);
void cancel(const std::string& target);
void enable(const UnitOptions& unit, const ClientOptions& options);
void disable(const UnitOptions& unit);

// Becomes `program`, whose words end with a null pointer, with lull as its OpenCL driver.
[[noreturn]] void exec(const ClientOptions& options, char** program);

// Becomes lull-bench. `arguments` ends with a null pointer, and its first word is replaced.
[[noreturn]] void bench(char** arguments);

}  // namespace lull::cli
