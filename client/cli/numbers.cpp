#include "client/cli/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "proto/fail.hpp"

namespace lull::cli {
namespace {

constexpr std::size_t max_lanes = 16;

using Words = std::vector<std::string_view>;

std::string_view without_spaces(std::string_view word) {
  while (word.starts_with(' ')) word.remove_prefix(1);
  while (word.ends_with(' ')) word.remove_suffix(1);
  return word;
}

Words split(std::string_view text, char separator) {
  Words words;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    words.push_back(without_spaces(text.substr(start, end - start)));
    start = end + 1;
  }
  return words;
}

template <class Number, class... Base>
std::optional<Number> parse_whole_word(std::string_view word, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base...);
  if (error != std::errc() || end != word.end()) return std::nullopt;
  return number;
}

template <class Number>
std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  if constexpr (std::is_integral_v<Number>)
    if (word.starts_with("0x") && !word.starts_with("0x-"))
      return parse_whole_word<Number>(word.substr(2), 16);
  return parse_whole_word<Number>(word);
}

template <class Number>
std::optional<std::vector<Number>> parse_all(const Words& words) {
  std::vector<Number> numbers;
  for (const std::string_view word : words) {
    const auto number = parse<Number>(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::string_view subject) {
  if (const auto count = parse<std::uint64_t>(text)) return *count;
  fail(ErrorCode::invalid_argument, "{}: '{}' is not a count; give a whole number from 0 to 2^64 - 1",
       subject, text);
}

std::vector<std::uint64_t> parse_counts(std::string_view text, char separator, std::string_view subject) {
  if (const auto counts = parse_all<std::uint64_t>(split(text, separator))) return *counts;
  fail(ErrorCode::invalid_argument, "{}: '{}' is not a size; give whole numbers, such as 1000 or 64{}48",
       subject, text, separator);
}

Value::Value(std::string_view text, Scalar parameter) {
  const Words words = split(text, ',');
  if (words.size() > max_lanes)
    fail(ErrorCode::invalid_argument, "a vector has at most {} numbers, not {}", max_lanes, words.size());

  const auto floats = parse_all<double>(words);
  const bool looks_integral = text.find_first_not_of("0123456789+-, ") == text.npos;
  if (floats && (parameter == Scalar::floating || !looks_integral))
    lanes_ = *floats;
  else if (const auto integers = parse_all<std::int64_t>(words))
    lanes_ = *integers;
  else if (const auto large_integers = parse_all<std::uint64_t>(words))
    lanes_ = *large_integers;
  else if (floats)
    fail(ErrorCode::invalid_argument, "'{}' does not fit any integer type", text);
  else
    fail(ErrorCode::invalid_argument,
         "'{}' is not a number, a vector such as 1,2,3,4, in:FILE, out:FILE:SHAPE, inout:FILE:RESULT or "
         "local:BYTES",
         text);
}

Argument Value::argument() const {
  return std::visit(
      []<class Number>(const std::vector<Number>& lanes) {
        const Type type = Type::number(type_of<Number>.scalar, sizeof(Number), lanes.size());
        return Argument(Argument::Kind::value, type, lanes.data(), type.size);
      },
      lanes_);
}

}  // namespace lull::cli
