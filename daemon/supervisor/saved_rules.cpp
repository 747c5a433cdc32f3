#include "daemon/supervisor/saved_rules.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/terms.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view heading = "lull rules 1";
constexpr std::string_view before_target = " for ";
constexpr std::size_t longest_file = 1 << 20;

fs::path rules_file() {
  // A system service cannot write to its user's home.
  if (const char* state = std::getenv("LULL_RULES"); state && *state == '/') return state;
  const fs::path home = configuration_home();
  return home.empty() ? home : home / "lull/rules";
}

void parse_rule(const std::string& line, Rules& rules) {
  const std::size_t end = line.find(before_target);
  const std::string target = end == line.npos ? "" : line.substr(end + before_target.size());
  if (!is_lasting(target)) fail(ErrorCode::invalid_argument, "a rule looks like 'limit=30% for group:NAME'");
  Terms& terms = rules[checked_target(target)];
  std::istringstream words(line.substr(0, end));
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    parse_term(terms, name, word.substr(word.find('=') + 1), name);
  }
}

void replace_file(const fs::path& file, const std::string& text) {
  const std::string draft = file.string() + ".new";
  const Descriptor out(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  errno = out ? ENOSPC : errno;
  if (!out || ::write(out.get(), text.data(), text.size()) != ssize_t(text.size()) || ::fsync(out.get()) ||
      ::rename(draft.c_str(), file.c_str()))
    fail_with_errno("write " + printable(file.string()), ErrorCode::invalid_argument);
}

}  // namespace

Rules read_saved_rules() {
  const fs::path file = rules_file();
  if (std::error_code out_of_reach; !exists(file, out_of_reach)) return {};
  std::string text = read_file(file, longest_file);
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) text.erase(0, mark.size());

  Rules rules;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) try {
      line.erase(line.find_last_not_of(" \t\r") + 1);
      if (++number == 1 && line != heading)
        fail(ErrorCode::invalid_argument, "it does not start with '{}', and may be from a newer lull",
             heading);
      if (number > 1 && !line.empty()) parse_rule(line, rules);
    } catch (const Error& error) {
      fail(ErrorCode::invalid_argument, "{}:{}: {}", printable(file.string()), number, error.what());
    }
  return rules;
}

void save_rule(const std::string& target, const Terms& terms) {
  // As it will be when it is read.
  checked_target(target);
  if (!is_lasting(target))
    fail(ErrorCode::invalid_argument,
         "only a rule for a unit, group or device can be saved, since ids and pids do not outlast a restart");
  if (printable(target) != target || target.ends_with(' '))
    fail(ErrorCode::invalid_argument, "a rule for the name '{}' cannot be saved as a line",
         printable(target));
  const fs::path file = rules_file();
  if (file.empty()) fail(ErrorCode::invalid_argument, "the daemon has no HOME to save rules in");

  // The user may have several daemons.
  std::error_code shows_below;
  create_directories(file.parent_path(), shows_below);
  const Descriptor folder(::open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder && ::flock(folder.get(), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
    fail(ErrorCode::invalid_argument, "another daemon is saving a rule; try again");

  Rules rules = read_saved_rules();
  rules[target] = terms;
  std::string text = std::string(heading) + '\n';
  for (const auto& [name, each] : rules)
    if (each != Terms()) text += fmt::format("{}{}{}\n", to_text(each), before_target, name);
  const fs::path behind_links = fs::weakly_canonical(file, shows_below);
  replace_file(behind_links.empty() ? file : behind_links, text);
}

}  // namespace lull::daemon
