#include "daemon/worker/gates.hpp"

#include <thread>

namespace lull::daemon {

Gates::Gates(Engine& engine, Descriptor commons)
    : engine_(engine), page_(SharedMemory::adopt(std::move(commons), sizeof(Commons))) {}

void Gates::apply(const std::shared_ptr<Tenant>& tenant, const wire::Regime& told) {
  auto& commons = page_.as<Commons>();
  Regime regime{.delay = Duration(told.delay_ns()), .is_held = told.is_held()};
  for (const auto& budget : told.budgets())
    regime.allowances.push_back({&commons.budgets.at(budget.number()), budget.limit()});
  if (told.has_contender()) regime.contender = &commons.contenders.at(told.contender());
  if (regime.contender && !std::exchange(relays_turns_, true)) relay_turns();

  tenant->is_urgent = told.is_urgent();
  engine_.post([tenant, &commons, regime] {
    std::optional<Gate>& gate = tenant->gate;
    if (regime.restrains()) return (gate ? *gate : gate.emplace(commons)).follow(regime);
    if (gate) gate->leave(Clock::now());
    gate.reset();
  });
}

// The engine sleeps on a word that other workers cannot reach.
void Gates::relay_turns() {
  const std::atomic<std::uint32_t>& turns = page_.as<Commons>().turns;
  std::thread([&turns, &doorbell = engine_.facilities().doorbell] {
    ::pthread_setname_np(::pthread_self(), "lull-turns");
    for (;;) {
      const std::uint32_t seen = turns;
      doorbell.ring();
      futex_wait(turns, seen, never);
    }
  }).detach();
}

}  // namespace lull::daemon
