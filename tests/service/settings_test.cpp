#include <gmock/gmock.h>

#include <random>

#include "daemon/settings/settings_file.hpp"
#include "tests/support/errors.hpp"

namespace lull::test {
namespace {

using daemon::parse_settings;
using daemon::Settings;
using namespace std::string_literals;

Settings sample() {
  ::setenv("HOME", "/home/ada", 1);
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return daemon::read_settings(programs / "../test-data/format_1.toml");
}

TEST(Settings, FormatOneIsStillRead) {
  const Settings settings = sample();
  EXPECT_EQ(settings.log_level, "debug");
  EXPECT_EQ(settings.idle_exit, Duration::max());
  EXPECT_EQ(settings.drain_time, 2500ms);
  EXPECT_EQ(settings.keep_warm, 5min);
  EXPECT_EQ(settings.most_warm, 1);
  EXPECT_EQ(settings.discovery_timeout, 45s);
  EXPECT_EQ(settings.most_clients, 100);
  EXPECT_EQ(settings.most_workers, 10);
  EXPECT_EQ(settings.most_pinned_bytes, 2ULL << 30);
  EXPECT_EQ(settings.most_device_bytes, 4ULL << 30);
  EXPECT_EQ(settings.compile_timeout, 1min);
  EXPECT_EQ(settings.cache_folder, "/home/ada/kernels");
  EXPECT_EQ(settings.cache_bytes, 1 << 30);
}

TEST(Settings, AnyEditorsFileWillDo) {
  for (const char* text :
       {"\xEF\xBB\xBF[workers]\nmost_warm = 7\n", "[workers]\r\nmost_warm = 7\r\n",
        "\n\t[ workers ] # caf\xC3\xA9\n  most_warm=7", "# caf\xE9\nworkers.most_warm = 7"})
    EXPECT_EQ(parse_settings(text, "f").most_warm, 7) << text;
}

TEST(Settings, AMistakeIsNamedByFileAndLine) {
  const std::pair<std::string, const char*> mistakes[] = {
      {"\nlog_level = debug", "f:2: "},
      {"drain_seconds = 1\ndrain_seconds = 2", "f:2: "},
      {"drain_seconds = 2,5", "f:1: "},
      {"\xFF\xFE#\0\n\0"s, "save it as UTF-8"},
      {"\nlog_level = 'loud'", R"(f:2: log_level must be one of "debug", "info")"},
      {"log_level = 3", "f:1: log_level must be one of"},
      {"drain_seconds = '10s'", "f:1: drain_seconds must be a number"},
      {"drain_seconds = true", "must be a number"},
      {"drain_seconds = -1", "must be a number from 0"},
      {"drain_seconds = nan", "must be a number"},
      {"drain_seconds = inf", "must be a number"},
      {"idle_exit_seconds = 0", "must be a number from 1"},
      {"[workers]\n\nmost_warm = 1.5", "f:3: workers.most_warm must be a whole number"},
      {"[cache]\nsize_mib = 9223372036854775807", "f:2: cache.size_mib must be a whole number"},
      {"[cache]\nfolder = 'here'", "f:2: cache.folder must be a path"},
      {"[cache]\nfolder = \"/a\\u0000b\"", "must be a path"},
      {"[cache]\nsise = 1", R"(f:2: there is no setting "cache.sise"; here there are folder, size_mib)"},
      {"\n[cash]", R"(f:2: there is no setting "cash"; here there are [cache], )"},
      {"most_warm = 1", "it belongs under [workers]"},
      {"[cache]\nlog_level = 'info'", "move it above the first section"},
      {"'cache.size_mib' = 1", "there is no setting"},
      {"cache = 1", "f:1: cache must be a section"},
      {"[[cache]]", "must be a section"},
      {"\"\\u001b[2J\" = 1", R"("\x1b[2J")"},
      {"novelty = 1\nformat = 2", "f:2: format is too new"},
  };
  for (const auto& mistake : mistakes)
    EXPECT_THAT([&] { parse_settings(mistake.first, "f"); },
                fails_with(ErrorCode::invalid_argument, mistake.second))
        << mistake.first;
}

TEST(Settings, ADamagedFileIsReadOrRefused) {
  const std::string whole = sample().text;
  constexpr std::string_view troublesome = "[]{}=.,\"'\\#\n\r -+_:T0e\xC3\xFF";
  std::mt19937 dice(5);
  for (int round = 0; round < 20000; ++round) {
    std::string text = whole;
    for (int edit = 0; edit <= round % 4; ++edit)
      text.replace(dice() % text.size(), dice() % 3, 1 + dice() % 3,
                   troublesome[dice() % troublesome.size()]);
    try {
      parse_settings(text, "f");
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), testing::ContainsRegex("^f:[1-9][0-9]*: ")) << text;
    }
  }
}

}  // namespace
}  // namespace lull::test
