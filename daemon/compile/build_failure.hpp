#pragma once

#include <string_view>

#include "proto/fail.hpp"

namespace lull::daemon {

// Compilers pad their logs with blank lines.
inline std::string_view trimmed_log(std::string_view log) {
  return log.substr(0, log.find_last_not_of(" \n") + 1);
}

[[noreturn]] inline void fail_to_compile(std::string_view name, std::string_view log) {
  fail(ErrorCode::compile_failed, "cannot compile {}:\n{}", name, trimmed_log(log));
}

[[noreturn]] inline void fail_on_options(std::string_view name, std::string_view log) {
  fail(ErrorCode::invalid_argument, "bad compiler option for {}: {}", name, trimmed_log(log));
}

}  // namespace lull::daemon
