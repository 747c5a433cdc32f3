#pragma once

#include <functional>
#include <lull/lull.hpp>

#include "tests/property/script.hpp"

namespace lull::test {

// What a script starts with. Copies share their client, queues and program.
struct Stage {
  using Compile = std::function<Program(const Client&, std::string_view portable_source)>;

  Stage(Client client, Compile compile);
  void load(Word factor);

  Client client;
  Compile compile;
  std::vector<Queue> queues;
  std::vector<Kernel> kernels;  // by Operation
};

// Runs a script through lull. Tells of the first error, or difference from the model, if there is one.
std::optional<std::string> play(const Script& script, Stage stage);

}  // namespace lull::test
