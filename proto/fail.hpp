#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <lull/error.hpp>
#include <string_view>
#include <system_error>

namespace lull {

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, fmt::format_string<Values...> format,
                                                 Values&&... values) {
  throw Error(code, fmt::format(format, std::forward<Values>(values)...));
}

// Throws "cannot <action>: <errno's text>".
[[noreturn]] inline void fail_with_errno(std::string_view action, ErrorCode code = ErrorCode::internal) {
  const int number = errno;
  fail(number == ENOMEM ? ErrorCode::out_of_memory : code, "cannot {}: {}", action,
       std::generic_category().message(number));
}

}  // namespace lull
