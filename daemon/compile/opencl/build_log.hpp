// Makes an OpenCL driver's log speak of the user's files, and of nothing else.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "daemon/compile/includes.hpp"

namespace lull::daemon::opencl {

template <class Predicate>
std::string lines_where(std::string_view log, Predicate is_wanted) {
  std::string kept;
  while (!log.empty()) {
    const std::string_view line = log.substr(0, std::min(log.find('\n'), log.size() - 1) + 1);
    if (is_wanted(line)) kept += line;
    log.remove_prefix(line.size());
  }
  return kept;
}

inline std::string without_noise(std::string_view log) {
  return lines_where(log, [](std::string_view line) {
    const auto says = [&](std::string_view words) { return line.find(words) != line.npos; };
    // NVIDIA's driver says the first of every kernel. PoCL's last line leads away from the source.
    return !(line.starts_with("(): Warning: ") && says("overriding noinline attribute")) &&
           !(line.starts_with("Device ") && says("failed to build the program"));
  });
}

// NVIDIA's driver ignores #line in its messages. This applies those of `text`, which it knows as `alias`.
inline std::string with_users_lines(std::string_view log, std::string_view alias, std::string_view text) {
  const std::string prefix = fmt::format("{}:", alias);
  if (log.find(prefix) == log.npos) return std::string(log);
  const std::vector<LineDirective> directives = find_line_directives(text);
  std::string result;
  for (std::size_t at = 0; (at = log.find(prefix)) != log.npos;) {
    std::size_t line = 0;
    const char* end = std::from_chars(log.data() + at + prefix.size(), log.end(), line).ptr;
    const auto next = std::ranges::upper_bound(directives, line, {}, &LineDirective::from);
    if (next == directives.begin())
      result.append(log.data(), end);
    else
      result +=
          fmt::format("{}{}:{}", log.substr(0, at), next[-1].file, next[-1].number + line - next[-1].from);
    log = {end, log.end()};
  }
  return result.append(log);
}

// Whether an error lies in an option itself, and not in a use of its macro or in the header that it names.
inline bool blames_an_option(std::string_view log) {
  const auto blames = [](std::string_view line) {
    return line.starts_with("Error in processing command line") || line.starts_with("error: <options>:") ||
           (line.starts_with("<options>:") && line.find(" error: ") != line.npos);
  };
  return !lines_where(log, blames).empty();
}

}  // namespace lull::daemon::opencl
