#pragma once

#include <dlfcn.h>

#include <string>

#include "proto/fail.hpp"

namespace lull {

// A driver that is loaded at run time. It stays loaded, since drivers do not survive being unloaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : name_(name), handle_(::dlopen(name.c_str(), RTLD_LAZY)) {
    if (!handle_) fail(ErrorCode::no_device, "{}", ::dlerror());
  }

  template <class Function>
  Function* find(const char* symbol) const {
    void* address = ::dlsym(handle_, symbol);
    if (!address) fail(ErrorCode::no_device, "{} is too old: it has no {}", name_, symbol);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
};

}  // namespace lull

// Declares a member of a driver's table, with the type and the versioned symbol that its header gives the
// name. The table has a `SharedLibrary library` before it.
#define LULL_DRIVER_FUNCTION(name) \
  decltype(::name)* const name = library.find<decltype(::name)>(LULL_QUOTE(name))  // NOLINT
#define LULL_QUOTE(name) #name
