// A decoder under test. Each file in targets/ defines one, with the file's name.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lull::fuzz {

using Inputs = std::vector<std::string>;

class Target {
 public:
  // `decode` refuses an input by throwing a lull::Error, and takes all that `seeds` gives. `findings` gives
  // inputs that once broke it.
  Target(
      const std::string& name, void (*decode)(std::string_view), Inputs (*seeds)(),
      Inputs (*findings)() = [] { return Inputs(); });

  // Returns whether the input was taken. Throws if the decoder blames anything but its input.
  bool run(std::string_view input) const;

  Inputs (*const seeds)();
  Inputs (*const findings)();

 private:
  void (*const decode_)(std::string_view);
};

std::map<std::string, const Target*>& all_targets();

// Throws what no decoder may.
void require(bool holds, const char* promise);

// The parts between separators.
Inputs split(std::string_view input, char separator);

template <class Record>
std::string bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

}  // namespace lull::fuzz
