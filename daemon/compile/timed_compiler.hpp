#pragma once

#include <functional>
#include <future>
#include <thread>

#include "daemon/compile/compiler.hpp"
#include "proto/clock.hpp"

namespace lull::daemon {

// Gives up on a compile that takes too long. No driver can be made to stop one, and it may hold a lock that
// other calls need, so `on_overdue` should see to the end of the process.
class TimedCompiler final : public Compiler {
 public:
  TimedCompiler(const Compiler& compiler, Duration timeout, std::function<void(const Error&)> on_overdue)
      : compiler_(compiler), timeout_(timeout), on_overdue_(std::move(on_overdue)) {}

  std::string identity(Language language) const override { return compiler_.identity(language); }
  Binary compile(const Snapshot& source) const override;

  // For other calls that compile. `build` may outlive this one, so it must own what it uses.
  template <class Build>
  auto in_time(std::string_view name, Build build) const {
    std::packaged_task<decltype(build())()> task(std::move(build));
    auto result = task.get_future();
    std::thread thread(std::move(task));
    if (result.wait_for(timeout_) == std::future_status::timeout) {
      thread.detach();
      give_up(name);
    }
    thread.join();
    return result.get();
  }

 private:
  [[noreturn]] void give_up(std::string_view name) const;

  const Compiler& compiler_;
  const Duration timeout_;
  const std::function<void(const Error&)> on_overdue_;
};

}  // namespace lull::daemon
