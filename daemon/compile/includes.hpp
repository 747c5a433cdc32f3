// The preprocessor directives that tell of files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lull::daemon {

struct Includes {
  // Parts of the text, with their quotes or angle brackets.
  std::vector<std::string_view> names;
  // False if only a preprocessor could tell some name, as in `#include MACRO`.
  bool complete = true;
};

// What `#include` and `__has_include` name, in every branch of every `#if`.
Includes find_includes(std::string_view text);

struct LineDirective {
  std::size_t from = 0;    // the line of the text that follows it, counted from 1
  std::size_t number = 0;  // what it calls that line
  std::string file;
};

// Each `#line N` and `# N` whose number is spelled out, in every branch of every `#if`.
std::vector<LineDirective> find_line_directives(std::string_view text);

}  // namespace lull::daemon
