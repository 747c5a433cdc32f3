#include "daemon/compile/cuda/fusion/scopes.hpp"

#include <charconv>

namespace lull::daemon::cuda::fusion {

bool Scopes::Scope::has_in_a_range(std::string_view name) const {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto range = ranges.find(name.substr(0, digits));
  const std::string_view number = name.substr(digits);
  // `%r01` would be a second name for `%r1`.
  if (range == ranges.end() || (number.size() > 1 && number[0] == '0')) return false;
  std::uint32_t index = 0;
  return std::from_chars(number.begin(), number.end(), index).ec == std::errc() && index < range->second;
}

LocalId Scopes::find(std::string_view name) {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
    if (scope->has_in_a_range(name)) return scope->names[name] = new_id();
  }
  return LocalId::none;
}

}  // namespace lull::daemon::cuda::fusion
