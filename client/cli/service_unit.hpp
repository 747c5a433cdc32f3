#pragma once

#include <filesystem>

#include "client/cli/systemctl.hpp"
#include "proto/environment.hpp"

namespace lull::cli {

// The service that `lull enable` or `lull disable` names. Mistakes are thrown as `invalid_argument`.
class ServiceUnit {
 public:
  // `name` may lack ".service", or be an alias.
  ServiceUnit(const Systemctl& systemctl, std::string name);

  const std::string& name() const { return name_; }
  std::filesystem::path drop_in_file() const;

  // Throws if it does not exist, or if a drop-in could not send it through lull.
  void require_suitable() const;
  // Throws if its sandbox or its user's rights keep it from `path`.
  void require_reach(const std::filesystem::path& path) const;

  // "lulld", or "lulld@USER".
  std::string daemon_name() const;
  Environment environment() const;

 private:
  std::string property(const char* name) const;

  bool is_users_;
  std::string name_;
  Systemctl::Properties properties_;
};

}  // namespace lull::cli
