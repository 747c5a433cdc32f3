// The main process only directs. It has one thread and touches neither a driver nor lull, so it can fork
// safely, and it outlives whatever hangs or crashes.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/bench/clock.hpp"

namespace lull::bench {

using Variables = std::map<std::string, std::string>;

void set_variables(const Variables& variables);

// From now on, a signal that would end this process only makes `interrupted` true, so that it can clean up.
void defer_signals();
bool interrupted();

// Asks `done` whenever a child ends or a signal comes, and each `step`. False if patience runs out.
bool wait_until(Seconds patience, const std::function<bool()>& done, Seconds step = Seconds(1));

// A child process, which is killed if it outlasts this object.
class Process {
 public:
  // Runs `body`, which must not throw, in a copy of this process. It returns the exit status.
  static Process fork(const std::function<int()>& body);

  explicit Process(pid_t pid) : pid_(pid) {}
  Process(Process&& other) noexcept : pid_(std::exchange(other.pid_, 0)), status_(other.status_) {}
  ~Process();

  bool ended();
  bool failed() { return ended() && status_ != 0; }
  // Such as "exit status 1".
  std::string how_it_ended() const;

  // Returns whether it ended in time.
  bool end_with(int signal, Seconds patience);

 private:
  pid_t pid_;
  std::optional<int> status_;
};

struct Command {
  std::vector<std::string> words;
  Variables variables;  // besides this process's own
  std::string input;
};

struct Output {
  Clock::time_point spawned;  // just before
  std::string text;
};

// Runs a program to its end. Throws, with what it printed, unless it succeeds in time.
Output run_program(const Command& command, Seconds patience);

}  // namespace lull::bench
