#include "daemon/supervisor/log.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "proto/text.hpp"

namespace lull::daemon {
namespace {

// The variable alone proves nothing: it is inherited by processes whose stderr leads elsewhere.
bool is_stderr_the_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status {};
  return stream && ::fstat(STDERR_FILENO, &status) == 0 &&
         stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

class Priority : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm&, spdlog::memory_buf_t& line) override {
    // In the order of spdlog's levels.
    constexpr std::array<std::string_view, spdlog::level::n_levels> prefixes{SD_DEBUG,   SD_DEBUG, SD_INFO,
                                                                             SD_WARNING, SD_ERR,   SD_CRIT};
    line.append(prefixes[message.level]);
  }

  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<Priority>(); }
};

}  // namespace

void start_log() {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<Priority>('*').set_pattern(is_stderr_the_journal() ? "%*%v"
                                                                         : "%Y-%m-%d %T.%e [%P] %l: %v");
  spdlog::set_default_logger(spdlog::stderr_logger_mt("lulld"));
  spdlog::set_formatter(std::move(formatter));
}

void set_log_level(const std::string& name) { spdlog::set_level(spdlog::level::from_str(name)); }

void log_last_words(const char* reason) {
  std::fprintf(stderr, "%s%s\n",
               is_stderr_the_journal() ? SD_ERR : "lulld: ", printable_lines(reason).c_str());
}

}  // namespace lull::daemon
