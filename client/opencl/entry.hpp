// Turns functions that throw into OpenCL's entry points.
#pragma once

#include <algorithm>
#include <type_traits>

#include "client/opencl/object.hpp"

namespace lull::icd {

// Tells the user, and the context of `subject` if it has one, about the exception that is being handled.
cl_int report_failure(const char* call, Handle* subject) noexcept;

template <std::size_t size>
struct CallName {
  constexpr CallName(const char (&name)[size]) { std::copy_n(name, size, text); }
  char text[size]{};
};

template <CallName name, auto function>
struct Entry;

// A function that returns nothing becomes one that returns a code.
template <CallName name, class First, class... Rest, void (*function)(First, Rest...)>
struct Entry<name, function> {
  static cl_int call(First first, Rest... rest) noexcept {
    try {
      function(first, rest...);
      return CL_SUCCESS;
    } catch (...) {
      if constexpr (std::is_convertible_v<First, Handle*>) return report_failure(name.text, first);
      return report_failure(name.text, nullptr);
    }
  }
};

// A function that returns a pointer gains a last parameter for the code.
template <CallName name, class Result, class First, class... Rest, Result* (*function)(First, Rest...)>
struct Entry<name, function> {
  static Result* call(First first, Rest... rest, cl_int* code) noexcept {
    try {
      Result* result = function(first, rest...);
      if (code) *code = CL_SUCCESS;
      return result;
    } catch (...) {
      Handle* subject = nullptr;
      if constexpr (std::is_convertible_v<First, Handle*>) subject = first;
      const cl_int failure = report_failure(name.text, subject);
      if (code) *code = failure;
      return nullptr;
    }
  }
};

// Each family fills its own slots.
void add_platform_calls(cl_icd_dispatch& table);
void add_device_calls(cl_icd_dispatch& table);
void add_context_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_event_calls(cl_icd_dispatch& table);
void add_memory_calls(cl_icd_dispatch& table);
void add_image_calls(cl_icd_dispatch& table);
void add_sampler_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);
void add_copy_calls(cl_icd_dispatch& table);
void add_mapping_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_build_calls(cl_icd_dispatch& table);
void add_kernel_calls(cl_icd_dispatch& table);
void add_launch_calls(cl_icd_dispatch& table);
void add_absent_calls(cl_icd_dispatch& table);

}  // namespace lull::icd

#define LULL_ENTRY(name, ...) table.name = Entry<#name, __VA_ARGS__>::call
