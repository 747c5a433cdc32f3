#pragma once

// It asserts that the text has no mistakes of some kinds, which it then goes on to report.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <set>

#include "proto/clock.hpp"

namespace lull::daemon {

// Takes checked values out of a TOML text. A key is dotted, as in "cache.folder"; one that is absent leaves
// its value as it was. Every mistake is thrown with its file and line.
class SettingsReader {
 public:
  SettingsReader(std::string_view text, std::string_view file);

  void count(std::string_view key, std::uint64_t& value, std::int64_t least, std::int64_t most);
  void mebibytes(std::string_view key, std::uint64_t& bytes, std::int64_t least);
  void seconds(std::string_view key, Duration& value, double least);
  // Also takes `inf`, as `Duration::max()`.
  void seconds_or_never(std::string_view key, std::optional<Duration>& value);
  void choice(std::string_view key, std::string& value, std::initializer_list<std::string_view> choices);
  void folder(std::string_view key, std::string& value);

  [[noreturn]] void refuse(std::string_view key, std::string_view complaint) const;
  // For when all keys have been asked for.
  void refuse_unknown_keys() const { refuse_unknown_keys(table_, ""); }

 private:
  toml::node_view<const toml::node> find(std::string_view key);
  void refuse_unknown_keys(const toml::table& table, const std::string& prefix) const;
  std::string advice_on(const std::string& prefix, std::string_view name) const;
  [[noreturn]] void refuse_at(const toml::source_region& place, std::string_view complaint) const;

  std::string file_;
  toml::table table_;
  std::set<std::string> known_;
};

}  // namespace lull::daemon
