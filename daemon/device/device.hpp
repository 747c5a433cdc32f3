// What a back end offers. Scheduling, batching and waiting are written once, above this.
//
// Errors: `device_lost` and `internal` mean that the context is of no further use. Any other code refuses the
// one call and leaves everything else as it was.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <lull/shape.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "daemon/compile/compiler.hpp"
#include "daemon/schedule/parts.hpp"
#include "proto/clock.hpp"
#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/launch_limits.hpp"
#include "proto/opencl_records.hpp"

namespace lull::wire {
class Device;
class Inspection;
}  // namespace lull::wire

namespace lull::daemon {

class Forwarder;

struct DeviceTraits {
  bool uses_host_memory = false;   // kernels work on host memory in place
  bool writes_completion = false;  // `Stream::publish` is available
  bool has_interrupt = false;      // `Fence::wait` sleeps; elsewhere it would spin, and is never called
  bool calls_back = false;         // `Fence::when_reached` is available, and prompt
  bool times_for_free = false;     // a timer does not slow its command
  bool shares_regions = false;     // jobs on different parts of one Memory do not hold each other up
  // Loading or destroying a Program, or destroying a Stream or host Memory, waits for all running kernels and
  // holds up every launch meanwhile.
  bool has_stalling_calls = false;
  bool fuses = false;  // `Device::load_fusion` is available
  std::uint32_t compute_units = 1;
  std::uint64_t largest_region = 0;
};

// Device memory outlives its process while the descriptor is open, in any process.
struct Deed {
  Descriptor descriptor;
  std::uint64_t address = 0;
};

// Destroying it does not wait for the jobs that use it: the caller does.
class Memory {
 public:
  Memory(std::uint64_t size, bool is_host) : size(size), is_host(is_host) {}
  virtual ~Memory() = default;

  // Does a short part of what destroying it does, and returns whether it did. It is of no use afterwards.
  virtual bool shed() { return false; }
  // Of memory from `Device::allocate`. It has no descriptor if the device offers none.
  virtual Deed deed() const { return {}; }

  const std::uint64_t size;
  const bool is_host;
  std::uint32_t pixel_bytes = 0;  // of an image, whose `size` is 0
  std::uint64_t image_bytes = 0;
};

struct Range {
  Memory* memory = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

inline bool overlap(const Range& one, const Range& other) {
  return one.memory == other.memory && one.offset < other.offset + other.size &&
         other.offset < one.offset + one.size;
}

// What is set depends on the parameter: `value`, `range`, or for local memory `range.size` alone. In a
// forwarded launch that is also the size of a value, and `value` may be a SamplerSlot.
struct LaunchArgument {
  const void* value = nullptr;
  Range range;
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  // Fills in the figures that the driver tells, for blocks of the suggested size.
  virtual void measure(const Binary& /*binary*/, wire::Inspection& /*inspection*/) const {}

  const Signature* signature = nullptr;
  LaunchLimits limits;
  std::uint32_t block_step = 32;  // threads that run in step
  bool chains = false;            // `Stream::launch_chain` takes it

  // In place of a signature and limits, for a kernel of a `Forwarder`.
  std::vector<ArgumentKind> takes;
  bool may_print = false;
};

struct Launch {
  Kernel* kernel = nullptr;
  Shape shape;  // fitted, and not empty
  std::span<const LaunchArgument> arguments;
  const Sizes* offset = nullptr;  // set for a kernel of a `Forwarder`, and only then
  // For `launch_fused` alone: further jobs, whose arguments lie behind these.
  std::uint32_t repeats = 0;
};

// Runs many independent jobs of one kernel and shape in one launch.
class Fusion {
 public:
  virtual ~Fusion() = default;

  // How many jobs like this one a launch takes; 0 if they would not run, or run more slowly.
  virtual std::size_t most_jobs(const Launch& launch) = 0;
};

class Program {
 public:
  virtual ~Program() = default;

  // In the order of the binary's signatures.
  virtual Kernel& kernel(std::size_t index) = 0;
  // Null unless a `Forwarder` made the program and it has that many.
  virtual Kernel* forwarded_kernel(std::size_t /*index*/) { return nullptr; }
  // Whether its kernels can leave something behind that is in no Memory.
  virtual bool keeps_state() const { return false; }
};

// A point in a stream. Any thread may use it.
class Fence {
 public:
  virtual ~Fence() = default;

  // Once either says so, the host sees what the work before the fence wrote.
  virtual bool is_reached() = 0;
  virtual void wait() = 0;
  // Runs the task on a thread of the driver, or at once. After a failure it may never run.
  virtual void when_reached(std::function<void()> /*task*/) {}  // NOLINT(performance-unnecessary-value-param)

  // Of a reached fence that ended a timer.
  virtual std::optional<Duration> timed() = 0;
  // When what was timed began, if the back end knows.
  virtual std::optional<TimePoint> started() { return std::nullopt; }
};

// Runs its commands in order. No call waits for the device. One thread uses all streams.
class Stream {
 public:
  struct Mark {
    Stream* stream;
    std::uint64_t sequence;
  };

  virtual ~Stream() = default;

  // Another stream of the device, which has no completion word.
  virtual std::unique_ptr<Stream> sibling() = 0;

  virtual void launch(const Launch& launch) = 0;
  // If one of these two refuses, none of the jobs has been launched.
  virtual void launch_fused(Fusion& /*fusion*/, std::span<const Launch* const> /*jobs*/) {
    fail(ErrorCode::invalid_argument, "this device does not fuse jobs");
  }
  // In order. Something is kept for each length, so use few.
  virtual void launch_chain(std::span<const Launch> /*jobs*/) {
    fail(ErrorCode::invalid_argument, "this device has no graphs");
  }
  // On a device with memory of its own, at most one end is host memory.
  virtual void copy(const Range& from, const Range& to) = 0;
  virtual void zero(const Range& range) = 0;
  // The ranges stand for the records' places, and cover all that is touched.
  virtual void copy_box(const Range& /*from*/, const Range& /*to*/, const BoxRecord& /*box*/) {
    fail(ErrorCode::invalid_argument, "this device does not copy rectangles");
  }
  virtual void fill(const Range& /*to*/, const FillRecord& /*fill*/) {
    fail(ErrorCode::invalid_argument, "this device does not fill memory");
  }
  virtual void wait_for(Fence& fence) = 0;

  // Times the next command, up to the next fence.
  virtual void start_timer() = 0;
  // Also makes sure that the device gets everything before it. Only an interrupting fence can be waited for,
  // and each costs a wake-up in the driver.
  virtual std::shared_ptr<Fence> fence(bool interrupting) = 0;

  // Has the device write the stream's completion word. That wakes nobody, and never comes after a fault.
  virtual void publish(std::uint64_t /*sequence*/) {}
  // The same for other streams' words.
  virtual void publish_for(std::span<const Mark> /*marks*/) {}

  // Runs the driver's launch path with no effect, so that the next launch finds it in the CPU's caches.
  virtual void warm_up() {}
};

// One context on one device. Any thread may call it.
class Device {
 public:
  virtual ~Device() = default;

  virtual const wire::Device& description() const = 0;
  virtual const DeviceTraits& traits() const = 0;
  virtual const Compiler& compiler() const = 0;
  virtual Forwarder& forwarder() { fail(ErrorCode::invalid_argument, "this is not an OpenCL device"); }

  // The binary must outlive the program.
  virtual std::unique_ptr<Program> load(const Binary& binary) = 0;
  // It stalls as a Program does.
  virtual std::unique_ptr<Fusion> load_fusion(const FusedKernel& /*kernel*/) { return nullptr; }

  // Zeroed, and again when destroyed, so that its next owner learns nothing.
  virtual std::unique_ptr<Memory> allocate(std::uint64_t bytes) = 0;
  // With the content that it had in an earlier process on this device, and if possible at its address there.
  virtual std::unique_ptr<Memory> inherit(const Deed& /*deed*/, std::uint64_t /*bytes*/) {
    fail(ErrorCode::invalid_argument, "this device's memory does not outlive a worker");
  }
  // The pages must outlive it.
  virtual std::unique_ptr<Memory> pin(std::span<std::byte> pages) = 0;

  // `completion_word` must outlive the stream.
  virtual std::unique_ptr<Stream> create_stream(std::atomic<std::uint64_t>& completion_word) = 0;
  // One whose kernels run only on these parts, for a device whose shares live in one worker.
  virtual std::unique_ptr<Stream> create_stream_on(Parts /*parts*/,
                                                   std::atomic<std::uint64_t>& /*completion_word*/) {
    fail(ErrorCode::invalid_argument, "this device cannot be split");
  }
  // Its blocks go before those of other streams, if the device can do that.
  virtual std::unique_ptr<Stream> create_urgent_stream(std::atomic<std::uint64_t>& completion_word) {
    return create_stream(completion_word);
  }
};

}  // namespace lull::daemon
