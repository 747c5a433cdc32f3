#pragma once

#include <filesystem>
#include <lull/options.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace lull {

// A program as the user gave it.
struct Source {
  std::string text;
  Language language = Language::detect;
  std::string name;                 // for messages; a path as the user typed it, if there is a file
  std::filesystem::path directory;  // the client's current one, which `name` and -I are relative to
  std::vector<std::string> options;
};

// Returns `stated` unless it is `detect`. Throws if neither the name nor the text tells.
Language language_of(Language stated, std::string_view name, std::string_view text);

// "cuda" or "opencl".
std::string_view back_end_of(Language language);

}  // namespace lull
