// One option on each line.
#include "daemon/compile/options.hpp"
#include "daemon/device/opencl/forwarding/build_options.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

void decode(std::string_view input) {
  const daemon::opencl::BuildOptions forwarded(input, "/no such folder", true);
  const daemon::SortedOptions sorted =
      daemon::sort_options({.directory = "/no such folder", .options = split(input, '\n')});
  for (const auto* folders : {&forwarded.folders(), &sorted.folders})
    for (const std::filesystem::path& folder : *folders)
      require(folder.is_absolute(), "no folder depends on the worker's own");
}

Inputs seeds() {
  return {"-I\nhere\n-Ithere\n--include-path=a\n-D\nX=1\n-UY\n-include\nown.h\n--use_fast_math",
          "-I \"two words\" -D X=\"a b\" -cl-std=CL1.2"};
}

const Target target("compiler_options", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
