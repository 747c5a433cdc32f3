#pragma once

#include "daemon/supervisor/children.hpp"
#include "proto/lull.pb.h"

namespace lull::daemon {

// Finds the devices that a set of driver variables leads to, in a throwaway process for each back end.
class Discovery {
 public:
  using OnFound = std::function<void(const wire::Devices&)>;

  Discovery(EventLoop& loop, Children& children, const Settings& settings)
      : loop_(loop), children_(children), settings_(settings) {}

  // Calls back at once if the answer is known.
  void find(const Environment& driver_variables, OnFound on_found);

 private:
  struct Probe {
    Children::Child child{};
    Subscription timeout;
    std::optional<wire::Devices> outcome;
  };
  struct Survey {
    std::vector<Probe> probes;
    std::vector<OnFound> waiting;
    std::optional<wire::Devices> devices;
  };

  void start_probe(const Environment& variables, const std::shared_ptr<Survey>& survey, std::size_t index);
  void conclude(const Environment& variables, Survey& survey, std::size_t index, wire::Devices outcome);

  EventLoop& loop_;
  Children& children_;
  const Settings& settings_;
  std::map<Environment, std::shared_ptr<Survey>> surveys_;
};

}  // namespace lull::daemon
