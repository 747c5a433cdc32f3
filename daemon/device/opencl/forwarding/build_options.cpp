#include "daemon/device/opencl/forwarding/build_options.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

namespace lull::daemon::opencl {
namespace {

constexpr std::string_view spaces = " \t\n\r";

// Takes the next word off `text`, with its quotes.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  std::size_t size = 0;
  for (bool is_quoted = false; size < text.size() && (is_quoted || spaces.find(text[size]) == spaces.npos);
       ++size)
    is_quoted ^= text[size] == '"';
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

}  // namespace

BuildOptions::BuildOptions(std::string_view options, const std::filesystem::path& directory,
                           bool has_includes)
    // Without it there is no telling a buffer from a number.
    : text_("-cl-kernel-arg-info") {
  // Drivers look in the current directory first.
  if (has_includes || options.find("-include") != options.npos) add_folder(directory);
  for (std::string_view word; !(word = take_word(options)).empty();) {
    if (!word.starts_with("-I")) {
      text_.append(" ").append(word);
      continue;
    }
    std::string folder(word.size() > 2 ? word.substr(2) : take_word(options));
    std::erase(folder, '"');
    add_folder(directory / folder);
  }
}

void BuildOptions::add_folder(const std::filesystem::path& folder) {
  // The program's current directory has been removed.
  if (!folder.is_absolute()) return;
  folders_.push_back(folder);
  if (folder.native().find_first_of(" \t\n\r\"'\\") == std::string::npos) {
    text_ += " -I " + folder.native();
  } else if (Descriptor opened(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)); opened) {
    // Drivers split their options at spaces and disagree about quotes.
    text_ += fmt::format(" -I /proc/self/fd/{}", opened.get());
    open_folders_.push_back(std::move(opened));
  }
}

}  // namespace lull::daemon::opencl
