// What holds for C and C++ sources under every compiler. Headers choose the kernel's name, which shows what
// the compiler read.
#include <sys/stat.h>

#include "tests/compile/compilers.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Sources : public WithToolchain {
 protected:
  std::string kernel(std::string_view name) const {
    return fmt::format("{} void {}() {{}}\n", GetParam().language == Language::cuda ? "__global__" : "kernel",
                       name);
  }

  std::string place(std::string_view file, int line) const {
    return GetParam().language == Language::cuda ? fmt::format("{}({})", file, line)
                                                 : fmt::format("{}:{}:", file, line);
  }

  std::string name_after(const std::string& lines, std::vector<std::string> options = {}) const {
    return compile(lines + '\n' + kernel("NAME"), std::move(options)).kernels.at(0).name;
  }
};
INSTANTIATE_TEST_SUITE_P(, Sources, testing::ValuesIn(all_toolchains()));

class WorkingIn {
 public:
  explicit WorkingIn(const std::filesystem::path& folder) { std::filesystem::current_path(folder); }
  ~WorkingIn() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

std::string as_utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST_P(Sources, PortableKernelsHaveTheSameSignatureEverywhere) {
  const daemon::Binary binary = compile(R"(
    #include "portable.h"
    KERNEL void saxpy(float a, GLOBAL const float* x, GLOBAL uchar* y, uint n) { y[n] = a * x[n]; })",
                                        {"-I", prefix() / "share/lull/kernels"});
  ASSERT_THAT(kernel_names(binary), ElementsAre("saxpy"));
  EXPECT_THAT(parameters_of(binary.kernels[0]),
              ElementsAre("a: float32", "x: pointer to const float32", "y: pointer to uint8", "n: uint32"));
  EXPECT_EQ(binary.kernels[0].parameters[1].type_name, "const float*");
  EXPECT_EQ(binary.log, "");
}

TEST_P(Sources, HeadersAreFoundBesideTheIncluderThenByOptionThenInTheClientsFolder) {
  write("my code/a.h", "#include <sub/b.h>\n");
  write("a.h", "#error not the one beside the source\n");
  write("my headers/sub/b.h", "#include \"c.h\"\n");
  write("sub/b.h", "#error not the one in the -I folder\n");
  write("my headers/sub/c.h", "#include \"d.h\"\n");
  write("my code/c.h", "#error not the one beside its includer\n");
  write("d.h", "#define NAME found\n");
  EXPECT_EQ(name_after("#include \"a.h\"", {"-Imy headers"}), "found");
}

TEST_P(Sources, TheWorkersOwnFolderIsNeverSearched) {
  const Scratch elsewhere;
  elsewhere.write("inner.h", "#define NAME wrong\n");
  elsewhere.write("stray.h", "#define NAME wrong\n");
  const WorkingIn guard(elsewhere.path());
  write("my code/outer.h", "#include \"inner.h\"\n");
  write("include/inner.h", "#define NAME right\n");
  EXPECT_EQ(name_after("#include \"outer.h\"", {"-I", "include"}), "right");
  write("asks.h", "#include \"stray.h\"\n");
  for (const char* line : {"#include \"stray.h\"", "#include <stray.h>", "#include \"asks.h\""})
    EXPECT_THAT([&] { name_after(line); }, fails_with(ErrorCode::compile_failed, "stray.h")) << line;
}

TEST_P(Sources, HeadersMayIncludeEachOtherByAnyPath) {
  write("a.h", "#pragma once\n#include \"sub/b.h\"\nstruct Once { int i; };\n");
  write("sub/b.h", "#ifndef NAME\n#define NAME cyclic\n#include \"../a.h\"\n#endif");
  EXPECT_EQ(name_after("#include \"a.h\"\n#include \"sub/../a.h\""), "cyclic");
}

TEST_P(Sources, AChangedHeaderGetsPastTheDriversOwnCache) {
  write("name.h", "#define NAME first\n");
  EXPECT_EQ(name_after("", {"-include", "name.h"}), "first");
  write("name.h", "#define NAME second\n");
  EXPECT_EQ(name_after("", {"-include", "name.h"}), "second");
}

TEST_P(Sources, AMacroMayNameAHeader) {
  const std::vector<std::string> options{"-DHEADER=\"chosen.h\"", "-I", "my headers"};
  write("my headers/chosen.h", "#define NAME first\n");
  EXPECT_EQ(name_after("#include HEADER", options), "first");
  write("my headers/chosen.h", "#define NAME second\n");
  EXPECT_EQ(name_after("#include HEADER", options), "second");
}

TEST_P(Sources, HasIncludeSeesTheClientsFiles) {
  write("here.h", "");
  EXPECT_EQ(
      name_after("#if __has_include(<here.h>) && !__has_include(\"gone.h\")\n#define NAME seen\n#endif"),
      "seen");
}

TEST_P(Sources, UnusableHeadersMatterOnlyWhereTheyAreIncluded) {
  write("junk.h", std::string("a\0b", 3));
  ASSERT_EQ(::mkfifo((folder() / "pipe.h").c_str(), 0600), 0);
  EXPECT_EQ(name_after("#if 0\n#include \"junk.h\"\n#include \"pipe.h\"\n#include <gone.h>\n#endif"), "NAME");
  EXPECT_THAT([&] { name_after("#include \"junk.h\""); },
              fails_with(ErrorCode::compile_failed, "junk.h is not text"));
}

TEST_P(Sources, AMacrosValueMayHoldSpaces) {
  EXPECT_EQ(name_after("#if SUM == 3 && ON && !defined(OFF)\n#define NAME summed\n#endif",
                       {"-D", "SUM=1 + 2", "-DON", "-UOFF"}),
            "summed");
}

TEST_P(Sources, FilesSavedOnWindowsGiveTheSameBinary) {
  const std::string header = "#define NAME \\\r\n windows\r\n";
  const std::string text = "#include \"name.h\"\r\n" + kernel("NAME");
  write("name.h", "#define NAME \\\n windows\n");
  const std::string plain = compile("#include \"name.h\"\n" + kernel("NAME")).image;

  write("name.h", "\xef\xbb\xbf" + header);
  EXPECT_TRUE(compile("\xef\xbb\xbf" + text).image == plain);
  for (const bool big_endian : {false, true}) {
    write("name.h", as_utf16(header, big_endian));
    EXPECT_TRUE(compile(as_utf16(text, big_endian)).image == plain);
  }
  write("name.h", "/* \xa9 */\r\n" + header);
  EXPECT_THAT(kernel_names(compile("// caf\xe9\r\n" + text)), ElementsAre("windows"));
}

TEST_P(Sources, ACarriageReturnAloneEndsALine) {
  const auto image_with = [&](char line_end) {
    const auto saved = [&](std::string text) {
      std::ranges::replace(text, '\n', line_end);
      return text;
    };
    write("outer.h", saved("// A comment.\n#include \"name.h\"\n"));
    write("name.h", saved("#pragma once\n#define NAME \\\n old_mac\n"));
    const daemon::Binary binary = compile(saved("// A comment.\n#include \"outer.h\"\n" + kernel("NAME")));
    EXPECT_THAT(kernel_names(binary), ElementsAre("old_mac"));
    return binary.image;
  };
  EXPECT_TRUE(image_with('\r') == image_with('\n'));
}

TEST_P(Sources, ErrorsGiveTheUsersFileAndLine) {
  write("sub/fine.h", "\n\n\n\n");
  write("sub/bad.h", "\nnonsense here;\n");
  EXPECT_THAT(
      [&] {
        name_after("#include \"sub/fine.h\"\n\nnonsense here;", {"-DA", "-include", "sub/fine.h"});
      },
      fails_with(ErrorCode::compile_failed, place("my code/main", 3), "nonsense"));
  EXPECT_THAT([&] { name_after("#include \"sub/bad.h\""); },
              fails_with(ErrorCode::compile_failed, place("sub/bad.h", 2)));
  EXPECT_THAT([&] { name_after("#include HEADER", {"-DHEADER=<sub/bad.h>"}); },
              fails_with(ErrorCode::compile_failed, place("sub/bad.h", 2)));
  EXPECT_THAT([&] { name_after("#line 70 \"template.in\"\n\nnonsense here;"); },
              fails_with(ErrorCode::compile_failed, place("template.in", 71)));
  EXPECT_THAT([&] { name_after("#include \"gone.h\""); },
              testing::ThrowsMessage<Error>(testing::AllOf(HasSubstr("gone.h"), Not(HasSubstr("/gone.h")))));
}

TEST_P(Sources, WarningsAreKeptInTheLog) {
  // NVIDIA's OpenCL has no log for a source that it has compiled before.
  const std::string novelty = "\n// " + folder().string();
  const std::string log = compile("\n#warning mind the gap\n" + kernel("k") + novelty, {"-DA"}).log;
  EXPECT_THAT(log, HasSubstr("mind the gap"));
  EXPECT_THAT(log, HasSubstr(place("my code/main", 2)));
  EXPECT_THAT(log, Not(HasSubstr("ptxas")));
}

TEST_P(Sources, AnErrorInWhatAnOptionBringsInIsACompileError) {
  write("bad.h", "\nnonsense here;\n");
  EXPECT_THAT(
      [&] {
        name_after("", {"-include", "bad.h"});
      },
      fails_with(ErrorCode::compile_failed, place("bad.h", 2)));
  EXPECT_THAT([&] { name_after("TYPE here;", {"-DTYPE=nonsense"}); },
              fails_with(ErrorCode::compile_failed, "my code/main", "nonsense"));
}

TEST_P(Sources, ABadOptionIsTheCallersMistake) {
  for (const char* option : {"--no-such-option", "-I", "-D", "-D1x"})
    EXPECT_THAT([&] { name_after("", {option}); }, fails_with(ErrorCode::invalid_argument, "option"))
        << option;
  EXPECT_THAT(
      [&] {
        name_after("", {"-include", "gone.h"});
      },
      fails_with(ErrorCode::invalid_argument, "gone.h"));
}

TEST_P(Sources, AProgramWithoutKernelsIsAnError) {
  for (const char* text : {"", "typedef int number;"})
    EXPECT_THAT([&] { compile(text); }, fails_with(ErrorCode::compile_failed, "my code/main has no kernels"));
}

}  // namespace
}  // namespace lull::test
