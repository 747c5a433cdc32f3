// Numbers as they are typed. What is not a number throws `invalid_argument`.
#pragma once

#include <cstdint>
#include <lull/argument.hpp>
#include <string_view>
#include <variant>
#include <vector>

namespace lull::cli {

// `subject` names the text in an error.
std::uint64_t parse_count(std::string_view text, std::string_view subject);
std::vector<std::uint64_t> parse_counts(std::string_view text, char separator, std::string_view subject);

// A scalar or a vector in 64-bit lanes, which the library narrows to the parameter's type.
class Value {
 public:
  // Integers stay exact, unless the parameter is `floating`.
  Value(std::string_view text, Scalar parameter);

  Argument argument() const;

 private:
  std::variant<std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<double>> lanes_;
};

}  // namespace lull::cli
