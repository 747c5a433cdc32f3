// What a C++ symbol tells about its kernel.
#pragma once

#include <lull/signature.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lull::daemon::cuda {

struct Demangled {
  std::string name;
  std::vector<std::string> parameter_types;  // such as "float const*"
};

// Nothing for the symbol of an `extern "C"` function.
std::optional<Demangled> demangle(const std::string& symbol);

// "a" and "b<c, d>" for "x<a, b<c, d> >": what the brackets at the end hold.
std::vector<std::string> final_list(std::string_view text);

// "const float*" for "float const*".
std::string as_users_write(std::string_view demangled_type);

// Adds to `parameter`, whose size is already true, what the name of its type tells.
void apply_type(std::string_view demangled_type, Parameter& parameter);

// Does so for every parameter, and sets the kernel's name.
void apply_symbol(Signature& kernel);

}  // namespace lull::daemon::cuda
