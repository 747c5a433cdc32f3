#pragma once

#include <CL/cl_icd.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace lull::icd {

// One of the specification's error codes, with the reason that a bare code leaves out.
class Refusal : public std::runtime_error {
 public:
  Refusal(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}

  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

[[noreturn, gnu::cold]] void throw_refusal(cl_int code, fmt::string_view format, fmt::format_args values);

template <class... Values>
[[noreturn]] void refuse(cl_int code, fmt::format_string<Values...> format, Values&&... values) {
  throw_refusal(code, format, fmt::make_format_args(values...));
}

// The exception that is being handled, in OpenCL's terms.
Refusal current_refusal();

// Such as "CL_INVALID_VALUE".
std::string name_of_error(cl_int code);

}  // namespace lull::icd
