// What only the text of a CUDA source tells: the names of parameters, and the namespace of an `extern "C"`
// kernel. The text is not preprocessed, so where it allows two answers, none is given.
#pragma once

#include <lull/signature.hpp>
#include <string>
#include <vector>

#include "daemon/compile/snapshot.hpp"

namespace lull::daemon::cuda {

// Of a function that returns void.
struct Definition {
  struct Argument {
    std::string name;  // empty if it has none
    bool has_star = false;
  };

  std::string scope;  // such as "a::b::"
  std::string name;   // empty if a macro's argument gives it
  std::vector<Argument> arguments;
};

std::vector<Definition> find_definitions(const Snapshot& source);

// Gives the names of `extern "C"` kernels their namespaces.
void add_scopes(const std::vector<Definition>& definitions, std::vector<Signature>& kernels);

void add_parameter_names(const std::vector<Definition>& definitions, Signature& kernel);

}  // namespace lull::daemon::cuda
