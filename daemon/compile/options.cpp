#include "daemon/compile/options.hpp"

#include <optional>

#include "proto/fail.hpp"

namespace lull::daemon {

SortedOptions sort_options(const Source& source) {
  const std::vector<std::string>& options = source.options;
  for (const std::string& option : options)
    if (option.find_first_of(std::string_view("\n\0", 2)) != option.npos)
      fail(ErrorCode::invalid_argument, "a compiler option cannot hold a line break or a zero byte");

  SortedOptions sorted;
  for (std::size_t i = 0; i < options.size(); ++i) {
    // Takes `-Xvalue`, `-X=value` and `-X value`.
    const auto value_of = [&](std::initializer_list<std::string_view> flags) -> std::optional<std::string> {
      for (const std::string_view flag : flags) {
        if (!options[i].starts_with(flag)) continue;
        std::string value = options[i].substr(flag.size());
        if (value.empty() && i + 1 < options.size()) value = options[++i];
        value.erase(0, value.find_first_not_of("= "));
        if (value.empty()) fail(ErrorCode::invalid_argument, "the compiler option {} needs a value", flag);
        return value;
      }
      return std::nullopt;
    };

    if (const auto folder = value_of({"-I", "--include-path", "-isystem"}))
      sorted.folders.push_back(source.directory / *folder);
    else if (const auto file = value_of({"-include", "--pre-include"}))
      sorted.forced_includes.push_back(*file);
    else if (const auto defined = value_of({"-D", "--define-macro"}))
      sorted.for_compiler.push_back("-D" + *defined);
    else if (const auto undefined = value_of({"-U", "--undefine-macro"}))
      sorted.for_compiler.push_back("-U" + *undefined);
    else if (!options[i].empty())
      sorted.for_compiler.push_back(options[i]);
  }
  return sorted;
}

}  // namespace lull::daemon
