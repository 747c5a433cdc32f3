#include "client/opencl/remote/device.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "client/opencl/remote/answers.hpp"
#include "client/opencl/remote/connection.hpp"
#include "proto/environment.hpp"

namespace lull::remote {
namespace {

// Programs size their work by the count of units. A share is not split further.
Answers narrowed_to(cl_uint units, Answers answers) {
  if (!units) return answers;
  const auto set = [&](cl_uint name, auto value) {
    answers[name].assign(reinterpret_cast<const char*>(&value), sizeof value);
  };
  set(CL_DEVICE_MAX_COMPUTE_UNITS, units);
  set(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint(0));
  set(CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property(0));
  return answers;
}

}  // namespace

cl_int status_of(const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  if (!own) return CL_OUT_OF_HOST_MEMORY;
  if (own->driver_code()) return own->driver_code();
  if (own->code() == ErrorCode::no_device || own->code() == ErrorCode::no_daemon)
    return CL_DEVICE_NOT_AVAILABLE;
  return own->code() == ErrorCode::out_of_memory ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES;
}

std::vector<PlatformDescription> find_platforms() {
  if (std::getenv(worker_variable)) return {};
  wire::Hello hello = detail::hello_for({});
  hello.set_wants_platforms(true);
  const cl_uint units = hello.units();
  wire::cl::Platforms found;
  if (!found.ParseFromString(detail::DaemonLink(std::move(hello), true).platforms()))
    fail(ErrorCode::protocol, "the daemon's list of platforms is malformed");
  std::vector<PlatformDescription> platforms;
  for (const wire::cl::Platform& platform : found.platforms()) {
    platforms.push_back({from_wire(platform.answers())});
    for (const wire::cl::Device& device : platform.devices())
      platforms.back().devices.push_back({device.id(), "", narrowed_to(units, from_wire(device.answers()))});
  }
  return platforms;
}

Device::Device(const DeviceDescription& description)
    : connection_(new Connection(description), [](Connection* connection) {
        if (!connection->core->is_inherited()) delete connection;
      }) {}

Wait Device::default_wait() const { return connection_->core->default_wait(); }

bool Device::is_lost() const { return connection_->session.link().is_lost(); }

std::vector<DeviceDescription> Device::partition(
    std::span<const cl_device_partition_property> properties) const {
  wire::cl::Request request;
  request.mutable_partition()->mutable_properties()->Assign(properties.begin(), properties.end());
  const wire::cl::Reply reply = connection_->call(request);
  const DeviceDescription& whole = connection_->description;
  std::vector<DeviceDescription> parts;
  for (const wire::cl::Device& part : reply.sub_devices())
    parts.push_back({whole.id,
                     fmt::format("{}/{}:{}", whole.partition, parts.size(), fmt::join(properties, ",")),
                     from_wire(part.answers())});
  return parts;
}

std::vector<cl_image_format> Device::image_formats(cl_mem_flags flags, cl_mem_object_type type) const {
  wire::cl::Request request;
  request.mutable_list_formats()->set_flags(flags);
  request.mutable_list_formats()->set_type(type);
  const wire::cl::Reply reply = connection_->call(request);
  std::vector<cl_image_format> formats;
  for (const wire::cl::Format& format : reply.formats()) formats.push_back({format.order(), format.type()});
  return formats;
}

}  // namespace lull::remote
