#include "daemon/compile/timed_compiler.hpp"

#include "daemon/compile/snapshot.hpp"

namespace lull::daemon {

Binary TimedCompiler::compile(const Snapshot& source) const {
  return in_time(source.name, [&compiler = compiler_, source] { return compiler.compile(source); });
}

void TimedCompiler::give_up(std::string_view name) const {
  const std::string cause =
      fmt::format("{} did not compile within {:g} s", name, std::chrono::duration<double>(timeout_).count());
  on_overdue_(Error(ErrorCode::interrupted, "its worker was ended because " + cause));
  fail(ErrorCode::compile_failed, "{}; simplify it, or raise limits.compile_seconds in the daemon's settings",
       cause);
}

}  // namespace lull::daemon
