#pragma once

#include <map>
#include <string>
#include <vector>

namespace lull::cli {

// Asks the system's or this user's systemd. If `systemctl` fails, it has said why, and an error is thrown.
class Systemctl {
 public:
  // A property that the unit lacks reads as "".
  using Properties = std::map<std::string, std::string>;

  explicit Systemctl(bool is_for_user) : is_for_user_(is_for_user) {}

  bool is_for_user() const { return is_for_user_; }
  // How the user would call it.
  const char* command() const { return is_for_user_ ? "systemctl --user" : "systemctl"; }

  // Returns what it prints.
  std::string run(std::vector<std::string> words) const;
  Properties show(const std::string& unit, const std::string& names) const;

 private:
  bool is_for_user_;
};

}  // namespace lull::cli
