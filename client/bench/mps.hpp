#pragma once

#include <functional>

#include "client/bench/meter.hpp"
#include "client/bench/setup.hpp"

namespace lull::bench {

// How processes that call the driver directly share the device. By default, each has a context of its own.
struct Sharing {
  Variables variables;
  Servers servers;
};

// Runs `measure` while a private MPS server is up. If there can be none, returns a note that says why.
std::vector<std::string> with_mps(const Setup& setup, const std::function<void(const Sharing&)>& measure);

}  // namespace lull::bench
