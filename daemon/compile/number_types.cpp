#include "daemon/compile/number_types.hpp"

#include <map>

namespace lull::daemon {

std::optional<Type> number_type(std::string_view name) {
  const auto signed_of = [](int width) { return Type::number(Scalar::signed_integer, width); };
  const auto unsigned_of = [](int width) { return Type::number(Scalar::unsigned_integer, width); };
  const auto float_of = [](int width) { return Type::number(Scalar::floating, width); };
  // clang-format off
  static const std::map<std::string_view, Type> scalars{
      {"bool", type_of<bool>},
      {"char", signed_of(1)},     {"signed char", signed_of(1)},
      {"short", signed_of(2)},    {"int", signed_of(4)},         {"long", signed_of(8)},
      {"longlong", signed_of(8)}, {"long long", signed_of(8)},
      {"uchar", unsigned_of(1)},  {"unsigned char", unsigned_of(1)},
      {"ushort", unsigned_of(2)}, {"unsigned short", unsigned_of(2)},
      {"uint", unsigned_of(4)},   {"unsigned int", unsigned_of(4)},
      {"ulong", unsigned_of(8)},  {"unsigned long", unsigned_of(8)},
      {"ulonglong", unsigned_of(8)}, {"unsigned long long", unsigned_of(8)},
      {"half", float_of(2)},      {"__half", float_of(2)},
      {"float", float_of(4)},     {"double", float_of(8)}};
  // clang-format on
  static const std::map<std::string_view, int> lane_counts{{"", 1},  {"1", 1}, {"2", 2},  {"3", 3},
                                                           {"4", 4}, {"8", 8}, {"16", 16}};

  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto scalar = scalars.find(name.substr(0, digits));
  const auto lanes = lane_counts.find(name.substr(digits));
  if (scalar == scalars.end() || lanes == lane_counts.end()) return std::nullopt;
  return Type::number(scalar->second.scalar, scalar->second.width, lanes->second);
}

}  // namespace lull::daemon
