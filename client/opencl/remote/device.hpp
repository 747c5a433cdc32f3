// The real platforms and devices, and the connection to the worker that runs one.
//
// All of `lull::remote` follows these rules.
//
// Threads. Any thread may make any call at any time, also on one object.
// Blocking. A call blocks only if it says so. Signals cut no wait short.
// Lifetime. Each object keeps alive what it needs. Memory, programs and queues may be dropped while jobs use
// them. Dropping a Device and all that was made with it abandons the jobs that have not started.
// Arguments. Nothing is validated here. A range outside its memory, or an argument of the wrong kind, costs
// the connection. What else the driver dislikes fails that one job, with the driver's code.
// Errors. Calls throw, and `status_of` gives the OpenCL code. In a forked child, inherited objects throw when
// used and do nothing when dropped.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <exception>
#include <lull/options.hpp>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lull::remote {

class Connection;

cl_int status_of(const std::exception& error);

// The bytes that a clGet...Info function gave for each name that it knew. Strings have their final zero.
// Handles in them belong to another process.
using Answers = std::map<cl_uint, std::string>;

struct DeviceDescription {
  std::string id;         // such as "opencl:0"
  std::string partition;  // the way from there to a sub-device
  Answers answers;
};

struct PlatformDescription {
  Answers answers;
  std::vector<DeviceDescription> devices;
};

// In the order of the real loader, without the devices that LULL_DEVICE rules out. Empty inside lull's own
// workers. Blocks, and may start the daemon, but no worker.
std::vector<PlatformDescription> find_platforms();

// Copies share the connection.
class Device {
 public:
  // Blocks until a worker has opened the device.
  explicit Device(const DeviceDescription& description);

  // LULL_WAIT, or else `automatic`.
  Wait default_wait() const;
  // Whether its worker is gone. Every unfinished job has failed then, and every call throws.
  bool is_lost() const;

  // These two block for an exchange with the worker, and throw the driver's code.

  // `properties` as clCreateSubDevices takes them, with the final zero.
  std::vector<DeviceDescription> partition(std::span<const cl_device_partition_property> properties) const;
  std::vector<cl_image_format> image_formats(cl_mem_flags flags, cl_mem_object_type type) const;

  const std::shared_ptr<Connection>& connection() const { return connection_; }

 private:
  std::shared_ptr<Connection> connection_;
};

}  // namespace lull::remote
