#pragma once

#include <memory>

namespace lull::daemon {

struct Tenant;

// Drivers send a kernel's printf to the process's standard output. This points that at one client at a time,
// so the kernels that may print take turns by client. It belongs to the engine's thread.
class Console {
 public:
  // Hold it until the kernel has ended.
  using Lease = std::shared_ptr<const void>;

  // Null while it is another client's turn. Then ask again whenever a job has ended.
  Lease claim(const Tenant& tenant);
  void give_up_turn(const Tenant& tenant);
  void forget(const Tenant& tenant);

 private:
  const Tenant* owner_ = nullptr;
  const Tenant* next_ = nullptr;
  std::weak_ptr<const void> lease_;
};

}  // namespace lull::daemon
