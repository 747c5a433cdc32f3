#include "daemon/settings/settings_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

constexpr double most_seconds = 1e8;
constexpr std::int64_t most_mebibytes = 1 << 30;

// toml++ 3.3 runs into undefined behaviour when it asks whether a letter such as "é" is white space. So
// it gets each byte beyond ASCII as a character for private use, U+F0080 to U+F00FF.
constexpr std::string_view mask = "\xf3\xb0";

std::string masked(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string result;
  for (const unsigned char byte : text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0))
    if (byte < 0x80)
      result += char(byte);
    else
      result.append(mask).append({char(0x80 | byte >> 6), char(byte & 0xbf)});
  return result;
}

std::string unmasked(std::string text) {
  for (std::size_t at = 0; (at = text.find(mask, at)) != text.npos && at + 4 <= text.size(); ++at)
    text.replace(at, 4, 1, char(text[at + 2] << 6 | (text[at + 3] & 0x3f)));
  return text;
}

}  // namespace

SettingsReader::SettingsReader(std::string_view text, std::string_view file) : file_(file) {
  if (text.find('\0') != text.npos)
    refuse_at({.begin = {1, 1}}, "the file holds zero bytes, as UTF-16 does; save it as UTF-8");
  try {
    table_ = toml::parse(masked(text));
  } catch (const toml::parse_error& error) {
    refuse_at(error.source(), error.description());
  }
}

void SettingsReader::count(std::string_view key, std::uint64_t& value, std::int64_t least,
                           std::int64_t most) {
  const auto node = find(key);
  if (!node) return;
  const auto number = node.value_exact<std::int64_t>();
  if (!number || *number < least || *number > most)
    refuse(key, fmt::format("must be a whole number from {} to {}, without quotes", least, most));
  value = *number;
}

void SettingsReader::mebibytes(std::string_view key, std::uint64_t& bytes, std::int64_t least) {
  if (!find(key)) return;
  count(key, bytes, least, most_mebibytes);
  bytes <<= 20;
}

void SettingsReader::seconds(std::string_view key, Duration& value, double least) {
  const auto node = find(key);
  if (!node) return;
  const double number = node.value<double>().value_or(-1);
  const bool is_in_range = number >= least && number <= most_seconds;
  if (!is_in_range)
    refuse(key, fmt::format("must be a number from {} to {}, without quotes", least, most_seconds));
  value = std::chrono::duration_cast<Duration>(std::chrono::duration<double>(number));
}

void SettingsReader::seconds_or_never(std::string_view key, std::optional<Duration>& value) {
  const auto node = find(key);
  if (!node) return;
  value = Duration::max();
  if (node.value<double>() != std::numeric_limits<double>::infinity()) seconds(key, *value, 1);
}

void SettingsReader::choice(std::string_view key, std::string& value,
                            std::initializer_list<std::string_view> choices) {
  const auto node = find(key);
  if (!node) return;
  value = node.value_or("");
  if (std::ranges::find(choices, value) == choices.end())
    refuse(key, fmt::format("must be one of \"{}\"", fmt::join(choices, "\", \"")));
}

void SettingsReader::folder(std::string_view key, std::string& value) {
  const auto node = find(key);
  if (!node) return;
  value = unmasked(node.value_or(std::string()));
  if (const char* home = std::getenv("HOME"); home && value.starts_with("~/")) value.replace(0, 1, home);
  if (!value.starts_with('/') || value.find('\0') != value.npos)
    refuse(key, "must be a path in quotes that starts with / or ~/");
}

void SettingsReader::refuse(std::string_view key, std::string_view complaint) const {
  refuse_at(table_.at_path(key).node()->source(), fmt::format("{} {}", key, complaint));
}

toml::node_view<const toml::node> SettingsReader::find(std::string_view key) {
  known_.emplace(key);
  return std::as_const(table_).at_path(key);
}

void SettingsReader::refuse_unknown_keys(const toml::table& table, const std::string& prefix) const {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    // In quotes, a dot is part of one name.
    const bool is_plain = name.str().find('.') == std::string_view::npos;
    if (is_plain && known_.contains(key)) continue;
    const auto next = known_.lower_bound(key + '.');
    if (!is_plain || next == known_.end() || !next->starts_with(key + '.'))
      refuse_at(name.source(), fmt::format("there is no setting \"{}\"; {}", key, advice_on(prefix, name)));
    if (!node.is_table()) refuse_at(name.source(), fmt::format("{0} must be a section, as in [{0}]", key));
    refuse_unknown_keys(*node.as_table(), key + '.');
  }
}

std::string SettingsReader::advice_on(const std::string& prefix, std::string_view name) const {
  std::set<std::string> neighbours;
  for (const std::string& key : known_) {
    const std::size_t dot = key.find('.');
    if (key == name && dot == key.npos) return "move it above the first section";
    if (key.substr(dot + 1) == name) return fmt::format("it belongs under [{}]", key.substr(0, dot));
    if (!key.starts_with(prefix)) continue;
    const bool is_in_section = prefix.empty() && dot != key.npos;
    neighbours.insert(is_in_section ? '[' + key.substr(0, dot) + ']' : key.substr(prefix.size()));
  }
  return fmt::format("here there are {}", fmt::join(neighbours, ", "));
}

void SettingsReader::refuse_at(const toml::source_region& place, std::string_view complaint) const {
  fail(ErrorCode::invalid_argument, "{}:{}: {}", printable(file_), place.begin.line,
       printable(unmasked(std::string(complaint))));
}

}  // namespace lull::daemon
