#pragma once

#include "daemon/link/worker.pb.h"
#include "daemon/worker/engine.hpp"

namespace lull::daemon {

// Puts the supervisor's regimes into force, as gates of the engine's tenants. It lives as long as the
// process.
class Gates {
 public:
  Gates(Engine& engine, Descriptor commons);

  void apply(const std::shared_ptr<Tenant>& tenant, const wire::Regime& told);

 private:
  void relay_turns();

  Engine& engine_;
  SharedMemory page_;
  bool relays_turns_ = false;
};

}  // namespace lull::daemon
