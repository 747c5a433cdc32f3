#pragma once

#include <map>

#include "daemon/compile/snapshot.hpp"
#include "daemon/compile/tokens.hpp"

namespace lull::daemon::opencl {

// Which words of an OpenCL program belong to which function or macro. It does not preprocess: it takes all
// branches of a condition, but for what is only for CUDA. Its views point into the snapshot.
class Outline {
 public:
  using Words = std::vector<std::string_view>;

  explicit Outline(const Snapshot& source);

  // Every word that may end up in the kernel or in what it calls, and "##" if a macro makes new ones.
  Words reached_from(std::string_view kernel) const;

 private:
  void add_file(std::string_view text);
  void add_macro(std::span<const Token> definition);
  void add_code(std::span<const Token> code);

  std::map<std::string_view, Words> macros_;
  std::map<std::string_view, Words> functions_;
  Words elsewhere_;
  bool has_plain_braces_ = true;  // else there is no telling where a function ends
};

}  // namespace lull::daemon::opencl
