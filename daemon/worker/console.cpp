#include "daemon/worker/console.hpp"

#include <fcntl.h>

#include "daemon/worker/tenant.hpp"

namespace lull::daemon {
namespace {

void print_to(const Descriptor& file) {
  static const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  ::dup2((file ? file : nowhere).get(), STDOUT_FILENO);
}

}  // namespace

Console::Lease Console::claim(const Tenant& tenant) {
  if (next_ && next_ != &tenant && !next_->has_left) return nullptr;
  Lease lease = lease_.lock();
  next_ = lease && owner_ != &tenant ? &tenant : nullptr;
  if (next_) return nullptr;
  if (std::exchange(owner_, &tenant) != &tenant) print_to(tenant.output);
  if (!lease) lease_ = lease = std::make_shared<char>();
  return lease;
}

void Console::give_up_turn(const Tenant& tenant) {
  if (next_ == &tenant) next_ = nullptr;
}

void Console::forget(const Tenant& tenant) {
  give_up_turn(tenant);
  if (owner_ != &tenant) return;
  owner_ = nullptr;
  print_to({});
}

}  // namespace lull::daemon
