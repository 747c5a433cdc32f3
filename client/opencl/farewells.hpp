#pragma once

#include <mutex>
#include <vector>

#include "client/opencl/refusal.hpp"

namespace lull::icd {

// The callbacks that a program wants when an object goes.
template <class H>
class Farewells {
 public:
  using Function = void(CL_CALLBACK*)(H, void*);

  void add(Function function, void* data) {
    if (!function) refuse(CL_INVALID_VALUE, "the callback is null");
    const std::scoped_lock lock(mutex_);
    callbacks_.emplace_back(function, data);
  }

  // These two are for the object's last owner.
  bool empty() const { return callbacks_.empty(); }
  void say(H handle) const {
    for (auto callback = callbacks_.rbegin(); callback != callbacks_.rend(); ++callback)
      callback->first(handle, callback->second);
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<Function, void*>> callbacks_;
};

}  // namespace lull::icd
