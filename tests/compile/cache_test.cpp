#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <fstream>
#include <thread>

#include "daemon/compile/snapshot.hpp"
#include "tests/compile/compilers.hpp"

namespace lull::test {
namespace {

namespace fs = std::filesystem;
using daemon::ProgramCache;
using testing::HasSubstr;

// Its image is all the text that it was given.
struct EchoCompiler : daemon::Compiler {
  std::string identity(Language) const override { return version; }

  daemon::Binary compile(const daemon::Snapshot& source) const override {
    ++runs;
    meanwhile();
    const Parameter parameter{"x", "const int*", Parameter::Kind::pointer, type_of<int>, true};
    daemon::Binary binary{.ptx = "ptx", .kernels = {{"k", "_k", {parameter}}}, .log = "log \xff"};
    for (const daemon::SourceFile& file : source.files) binary.image += file.text;
    return binary;
  }

  std::string version = "1";
  std::function<void()> meanwhile = [] {};
  mutable std::atomic<int> runs = 0;
};

class Cache : public Compiling {
 protected:
  std::string get(std::string text, std::vector<std::string> options = {}) {
    return cache->get(source(Language::opencl, std::move(text), std::move(options)))->image;
  }

  bool compiles(std::string text, std::vector<std::string> options = {}) {
    const int before = compiler.runs;
    get(std::move(text), std::move(options));
    return compiler.runs > before;
  }

  void restart(daemon::CacheLimits limits = {}) { cache.emplace(compiler, cache_folder(), limits); }

  EchoCompiler compiler;
  std::optional<ProgramCache> cache{std::in_place, compiler, cache_folder()};
};

TEST_F(Cache, ASecondRequestSharesTheBinary) {
  write("a.h", "a");
  const Source program = source(Language::opencl, "#include \"a.h\"");
  const auto first = cache->get(program);
  EXPECT_EQ(cache->get(program), first);
  EXPECT_EQ(compiler.runs, 1);
}

TEST_F(Cache, AnotherProcessGetsTheWholeBinaryFromDisk) {
  const std::string image = get("text");
  restart();
  const auto binary = cache->get(source(Language::opencl, "text"));
  EXPECT_EQ(compiler.runs, 1);
  EXPECT_EQ(binary->image, image);
  EXPECT_EQ(binary->ptx, "ptx");
  EXPECT_EQ(binary->log, "log \xff");
  EXPECT_EQ(binary->kernels.at(0).symbol, "_k");
  EXPECT_THAT(parameters_of(binary->kernels[0]), testing::ElementsAre("x: pointer to const int32"));
}

TEST_F(Cache, TextOptionsAndCompilerAreAllInTheKey) {
  EXPECT_TRUE(compiles("text"));
  EXPECT_TRUE(compiles("other"));
  EXPECT_TRUE(compiles("text", {"-DA", "-w"}));
  EXPECT_TRUE(compiles("text", {"-DA-w"}));
  compiler.version = "2";
  restart();
  EXPECT_TRUE(compiles("text"));
}

TEST_F(Cache, AChangedNestedHeaderIsNoticedAtOnce) {
  write("outer.h", "/* first */ # /**/ include \\\n <inner.h>");
  for (const char* value : {"one", "two", "six"}) {
    write("inner.h", value);
    EXPECT_THAT(get("", {"-include", "outer.h"}), HasSubstr(value));
  }
}

TEST_F(Cache, HeadersThatHadLongBeenStillAreWatchedToo) {
  const fs::path changed = write("changed.h", "old");
  const fs::path shadowed = write("shadowed.h", "far");
  while (daemon::FileStamp::of(shadowed).is_too_recent_to_trust())
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  get("#include \"changed.h\"");
  get("#include \"shadowed.h\"");
  EXPECT_FALSE(compiles("#include \"changed.h\""));

  const auto time = fs::last_write_time(changed);
  fs::last_write_time(write("changed.h", "new"), time);
  write("my code/shadowed.h", "near");
  EXPECT_THAT(get("#include \"changed.h\""), HasSubstr("new"));
  EXPECT_THAT(get("#include \"shadowed.h\""), HasSubstr("near"));
}

TEST_F(Cache, AHeaderThatAppearsOrGoesIsNoticed) {
  const std::string text = "#if defined(__has_include) && __has_include(<maybe.h>)\n#endif";
  const std::string without = get(text);
  EXPECT_FALSE(compiles(text));
  const fs::path header = write("maybe.h", "");
  EXPECT_TRUE(compiles(text));
  fs::remove(header);
  EXPECT_EQ(get(text), without);
}

TEST_F(Cache, ASourceWhoseHeadersCannotBeKnownIsCompiledEveryTime) {
  write("computed.h", "#include NAME");
  for (const char* text :
       {"#include \"computed.h\"", "#if __has_include(NAME)", "#include_next <a.h>", "#include"}) {
    get(text);
    EXPECT_TRUE(compiles(text)) << text;
  }
}

TEST_F(Cache, IncludesInCommentsAndStringsDoNotCount) {
  const std::string text = "// #include A\n/*\n#include B\n*/ \"#include C\" R\"x(\n#include D\n)x\"";
  get(text);
  EXPECT_FALSE(compiles(text));
}

TEST_F(Cache, AHeaderThatChangesDuringTheCompilePoisonsNothing) {
  write("a.h", "before");
  compiler.meanwhile = [&] { write("a.h", "after"); };
  get("#include \"a.h\"");
  EXPECT_THAT(get("#include \"a.h\""), HasSubstr("after"));
  write("a.h", "before");
  restart();
  EXPECT_THAT(get("#include \"a.h\""), HasSubstr("before"));
}

TEST_F(Cache, AFailureIsNotKept) {
  compiler.meanwhile = [] { throw Error(ErrorCode::out_of_memory, "full"); };
  EXPECT_THAT([&] { get("text"); }, fails_with(ErrorCode::out_of_memory, "full"));
  compiler.meanwhile = [] {};
  EXPECT_TRUE(compiles("text"));
}

TEST_F(Cache, ThreadsThatAskTogetherShareOneCompile) {
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] { EXPECT_THAT(get("text"), HasSubstr("text")); });
  threads.clear();
  EXPECT_EQ(compiler.runs, 1);
}

TEST_F(Cache, ADamagedEntryIsAMissAndIsReplaced) {
  const std::string image = get("text");
  const fs::path entry = *fs::directory_iterator(cache_folder());
  const std::vector<std::function<void()>> damages{[&] { fs::resize_file(entry, 0); },
                                                   [&] { fs::resize_file(entry, fs::file_size(entry) - 1); },
                                                   [&] { std::fstream(entry).seekp(40).put('!'); }};
  for (const auto& damage : damages) {
    damage();
    restart();
    EXPECT_TRUE(compiles("text"));
    restart();
    EXPECT_FALSE(compiles("text"));
    EXPECT_EQ(get("text"), image);
  }
}

TEST_F(Cache, AFolderThatCannotBeMadeCostsOneWarning) {
  write("cache", "a file in the folder's place");
  const auto warnings = std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(8);
  const auto sinks = std::exchange(spdlog::default_logger()->sinks(), {warnings});
  EXPECT_TRUE(compiles("one"));
  EXPECT_TRUE(compiles("two"));
  EXPECT_FALSE(compiles("one"));
  spdlog::default_logger()->sinks() = sinks;
  EXPECT_THAT(warnings->last_formatted(), testing::ElementsAre(HasSubstr(cache_folder())));
}

TEST_F(Cache, EachLevelDropsWhatWasUsedLongestAgo) {
  const fs::path foreign = write("cache/notes.txt", "not the cache's");
  const auto program = [](char letter) { return std::string(100'000, letter); };
  for (const daemon::CacheLimits limits :
       {daemon::CacheLimits{250'000, 0}, daemon::CacheLimits{0, 250'000}}) {
    restart(limits);
    for (const char letter : {'a', 'b', 'a', 'c'}) get(program(letter));
    EXPECT_FALSE(compiles(program('a')));
    EXPECT_FALSE(compiles(program('c')));
    EXPECT_TRUE(compiles(program('b')));
  }
  EXPECT_TRUE(fs::exists(foreign));
}

TEST(CacheFolderDeathTest, FollowsSystemdThenXdgThenHome) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto print_choices = [] {
    ::setenv("CACHE_DIRECTORY", "/first:/second", 1);
    ::setenv("XDG_CACHE_HOME", "/caches", 1);
    ::setenv("HOME", "/home", 1);
    for (const char* variable : {"CACHE_DIRECTORY", "XDG_CACHE_HOME", "HOME"}) {
      fmt::print(stderr, "{};", daemon::default_cache_folder().native());
      ::setenv(variable, "relative", 1);
    }
    std::_Exit(daemon::default_cache_folder().empty() ? 0 : 1);
  };
  EXPECT_EXIT(print_choices(), testing::ExitedWithCode(0), "/first;/caches/lull;/home/.cache/lull;");
}

}  // namespace
}  // namespace lull::test
