// The text of a program, through all that reads it before and after the compiler.
#include <algorithm>

#include "daemon/compile/cuda/definitions.hpp"
#include "daemon/compile/opencl/build_log.hpp"
#include "daemon/compile/snapshot.hpp"
#include "proto/text.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/scratch.hpp"

namespace lull::fuzz {
namespace {

using namespace daemon;
using namespace daemon::opencl;

void decode(std::string_view input) {
  require(printable(input).find_first_of("\n\r\x1b") == std::string::npos, "printable text steers nothing");
  for (const std::string_view name : find_includes(input).names)
    require(name.size() >= 2 && name.begin() >= input.begin() && name.end() <= input.end(),
            "a header's name lies in the text");
  blames_an_option(without_noise(with_users_lines(input, "<kernel>", input)));

  static const test::Scratch folder;
  static const auto header = folder.write("own.h", "#pragma once\n#include \"own.h\"\n");
  Source source{std::string(input), Language::cuda, "k.cu", folder.path()};
  // No header outside the folder is read.
  std::ranges::replace(source.text, '/', '|');
  const Snapshot snapshot = take_snapshot(source);
  for (const SourceFile& file : snapshot.files) file.redirected(Inputs(snapshot.files.size(), "0"), "none/");
#if LULL_HAS_CUDA
  std::vector<Signature> kernels{{"k", "k", {{}, {.kind = Parameter::Kind::pointer}}}};
  const std::vector<cuda::Definition> definitions = cuda::find_definitions(snapshot);
  cuda::add_scopes(definitions, kernels);
  cuda::add_parameter_names(definitions, kernels[0]);
#endif
  language_of(Language::detect, "", input);
}

Inputs seeds() {
  using namespace std::string_literals;
  return {
      "#include \"own.h\"\n#if __has_include(<other.h>)\n#endif\n/* a */ kernel void k() {} // b\\\n c",
      "\xef\xbb\xbfnamespace a::b { extern \"C\" {\r\ntemplate <class T, int N = (1 > 2)>\r\n"
      "__global__ void __launch_bounds__(8) k(T n, float (*rows)[4]) { R\"x(})x\"; '}'; 1'000; } } }",
      "#define K(name) __global__ void name(int a)\n#line 7 \"a\\\\b\"\n#include NAME\n<kernel>:3:1: error",
      "<options>:1: error: x\n(): Warning: overriding noinline attribute\n__kernel void k() {}"s};
}

const Target target("sources", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
