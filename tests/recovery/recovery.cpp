#include "tests/recovery/recovery.hpp"

#include <fmt/core.h>

namespace lull::test {

void Recovery::TearDown() {
  if (!shared_daemon().pid()) shared_daemon().start();
}

Survivor Recovery::survivor(ConnectOptions options) const {
  static int count = 0;
  if (options.name.empty()) options.name = fmt::format("survivor {}", ++count);
  const Client client = another_client(options);
  return {client, compile(client, recovery_source), options.name};
}

void Recovery::restart_daemon(int signal) {
  shared_daemon().end(signal);
  shared_daemon().start();
}

}  // namespace lull::test
