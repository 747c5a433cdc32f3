#include "tests/fuzz/target.hpp"

#include <lull/error.hpp>
#include <sstream>

namespace lull::fuzz {

Target::Target(const std::string& name, void (*decode)(std::string_view), Inputs (*seeds)(),
               Inputs (*findings)())
    : seeds(seeds), findings(findings), decode_(decode) {
  all_targets()[name] = this;
}

bool Target::run(std::string_view input) const {
  try {
    decode_(input);
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::internal || !*error.what()) throw;
    return false;
  }
}

std::map<std::string, const Target*>& all_targets() {
  static std::map<std::string, const Target*> targets;
  return targets;
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("it is untrue that ") + promise);
}

Inputs split(std::string_view input, char separator) {
  Inputs parts;
  std::istringstream stream{std::string(input)};
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace lull::fuzz
