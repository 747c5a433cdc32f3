#pragma once

#include <functional>
#include <string_view>

#include "proto/lull.pb.h"

namespace lull::daemon {

// The device for a client that asked for `wanted` and has a program for `back_end`, which may be empty for
// any. Among equals it is the one with the least `busyness`. Throws, saying what there is instead.
const wire::Device& choose_device(const wire::Devices& devices, std::string_view wanted,
                                  std::string_view back_end,
                                  const std::function<int(const wire::Device&)>& busyness);

// Whether `wanted` names the card of `device`, which is one of `devices`.
bool is_wanted(const wire::Devices& devices, std::string_view wanted, const wire::Device& device);

// Whether both could be one device of one back end. Ids shift when cards come and go, so they do not count.
bool is_alike(const wire::Device& one, const wire::Device& other);

// Whether both are one card, perhaps under different back ends.
bool is_same_card(const wire::Device& one, const wire::Device& other);

}  // namespace lull::daemon
