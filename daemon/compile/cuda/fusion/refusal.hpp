#pragma once

#include <string_view>
#include <utility>

#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::daemon::cuda::fusion {

// Says why a kernel must be launched plainly. The kernel is "it".
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> reason, Values&&... values) {
  fail(ErrorCode::invalid_argument, reason, std::forward<Values>(values)...);
}

[[noreturn]] inline void refuse_text(std::string_view ptx) {
  constexpr std::size_t excerpt = 60;
  if (ptx.empty()) refuse("its PTX ends too early");
  refuse("lull does not understand its PTX at `{}`",
         printable(ptx.substr(0, std::min(ptx.find('\n'), excerpt))));
}

}  // namespace lull::daemon::cuda::fusion
