#include <array>
#include <lull/options.hpp>

#include "proto/fail.hpp"

namespace lull {

Wait parse_wait(std::string_view name) {
  constexpr std::array names{"auto", "block", "yield", "spin"};
  for (std::size_t index = 0; index < names.size(); ++index)
    if (name == names[index]) return Wait(index);
  fail(ErrorCode::invalid_argument, "'{}' is not a way to wait; use auto, block, yield or spin", name);
}

}  // namespace lull
