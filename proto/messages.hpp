// Between lull's own types and their protobuf messages.
#pragma once

#include <exception>
#include <lull/signature.hpp>

#include "proto/launch_limits.hpp"
#include "proto/lull.pb.h"
#include "proto/source.hpp"

namespace lull {

wire::Failure to_wire(const std::exception& error);
Error from_wire(const wire::Failure& failure);

wire::Source to_wire(const Source& source);
Source from_wire(const wire::Source& message);  // with its language told

wire::Signature to_wire(const Signature& signature);
Signature from_wire(const wire::Signature& message);

wire::LaunchLimits to_wire(const LaunchLimits& limits);
LaunchLimits from_wire(const wire::LaunchLimits& message);

wire::Reply done_reply(std::uint64_t id);
wire::Reply failure_reply(std::uint64_t id, const std::exception& error);

}  // namespace lull
