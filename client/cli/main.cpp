#include <csignal>
#include <cstdio>
#include <new>

#include "client/cli/command_line.hpp"
#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace {

constexpr int job_failed = 1;
constexpr int wrong_input = 2;

int complain(int exit_status, std::string_view message) {
  std::fprintf(stderr, "lull: %s\n", lull::printable_lines(message).c_str());
  return exit_status;
}

}  // namespace

int main(int count, char** words) {
  using lull::ErrorCode;
  // Passing `ulimit -f` becomes an error from `write`, after which we can clean up. A handler, since
  // the program of `lull exec` would inherit SIG_IGN.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  try {
    lull::cli::obey(count, words);
    if (std::fflush(stdout) != 0) lull::fail_with_errno("write to standard output");
    return 0;
  } catch (const lull::Error& error) {
    const bool is_input =
        error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::compile_failed;
    return complain(is_input ? wrong_input : job_failed, error.what());
  } catch (const std::bad_alloc&) {
    return complain(job_failed, "out of memory");
  } catch (const std::exception& error) {
    return complain(job_failed, error.what());
  }
}
