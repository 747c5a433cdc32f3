// fuzzer --target=NAME CORPUS [libFuzzer's options], which puts the seeds into that folder
// fuzzer --target=NAME FILE..
#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <fstream>

#include "tests/fuzz/target.hpp"

namespace {

const lull::fuzz::Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(int* count, char*** words) {
  for (const auto& [name, target] : lull::fuzz::all_targets())
    if (*count > 2 && (*words)[1] == "--target=" + name) chosen = target;
  if (!chosen) {
    fmt::print(stderr, "usage: fuzzer --target=NAME CORPUS|FILE [OPTION..]\n");
    std::exit(2);
  }
  const std::filesystem::path corpus = (*words)[2];
  if (is_regular_file(corpus)) return 0;
  create_directories(corpus);
  int number = 0;
  for (const auto& inputs : {chosen->seeds(), chosen->findings()})
    for (const std::string& seed : inputs)
      std::ofstream(corpus / fmt::format("seed-{}", ++number), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
