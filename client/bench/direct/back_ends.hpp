#pragma once

#include <optional>
#include <type_traits>

#include "client/bench/direct/driver.hpp"

namespace lull::bench::direct {

std::optional<int> find_cuda_device(const std::string& uuid);
std::unique_ptr<Driver> open_cuda(int ordinal, Waiting waiting);

std::optional<int> find_opencl_device(const std::string& name, int twins_before);
std::unique_ptr<Driver> open_opencl(int ordinal);

// Between a driver's pointer and the handle that stands for it.
template <class To, class From>
To handle_cast(From from) {
  if constexpr (std::is_pointer_v<To>)
    return reinterpret_cast<To>(static_cast<std::uintptr_t>(from));
  else
    return static_cast<To>(reinterpret_cast<std::uintptr_t>(from));
}

}  // namespace lull::bench::direct
