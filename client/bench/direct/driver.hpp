// What the baselines need of a vendor's driver, with no lull in between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <lull/status.hpp>
#include <memory>
#include <span>
#include <string>
#include <variant>

namespace lull::bench::direct {

// A baseline has its own short-lived process, and these last as long as it does.
enum class Module : std::uintptr_t {};
enum class Function : std::uintptr_t {};
enum class Stream : std::uintptr_t {};
enum class Mark : std::uintptr_t { none };
enum class Allocation : std::uintptr_t {};

// A run of device memory.
struct Slice {
  Allocation allocation;
  std::size_t offset;
  std::size_t bytes;
};

// As in kernels.cl.
struct Ramp {
  std::uint32_t base, per_thread, per_block;
};

using Argument = std::variant<Slice, std::uint32_t, std::uint64_t, float, Ramp>;
using Arguments = std::initializer_list<Argument>;

struct Grid {
  std::uint32_t blocks;
  std::uint32_t threads;
};

// Only CUDA offers the choice.
enum class Waiting { blocking, spin };

// A fixed series of launches, which go to the device in one call.
class Graph {
 public:
  enum class Form { chain, wide };
  struct Node {
    Function function;
    Grid grid;
  };

  virtual ~Graph() = default;
  // Holds from the next launch on.
  virtual void set_arguments(std::size_t node, Arguments arguments) = 0;
  virtual void launch(Stream stream) = 0;
};

// One context on one device. Threads may share it, but not a Function.
class Driver {
 public:
  virtual ~Driver() = default;

  // Each further thread calls this first.
  virtual void adopt_thread() {}

  // To machine code for this device, which `load` takes.
  virtual std::string compile(const std::string& source) = 0;
  virtual Module load(const std::string& binary) = 0;
  virtual Function function(Module module, const char* name) = 0;

  virtual Slice allocate(std::size_t bytes) = 0;
  virtual void release(Slice whole) = 0;
  virtual void* allocate_pinned(std::size_t bytes) = 0;

  // Work on a stream runs in order, and may go on after the call has returned.
  virtual Stream new_stream() = 0;
  virtual void launch(Stream stream, Function function, Grid grid, Arguments arguments) = 0;
  virtual void upload(Stream stream, const void* from, Slice to) = 0;
  virtual void download(Stream stream, Slice from, void* to) = 0;
  virtual void finish(Stream stream) = 0;
  // Sends what the driver may have held back.
  virtual void flush(Stream) {}

  // These wait.
  virtual void write(Stream stream, const void* from, Slice to) {
    upload(stream, from, to);
    finish(stream);
  }
  virtual void read(Stream stream, Slice from, void* to) {
    download(stream, from, to);
    finish(stream);
  }

  // Moves `mark` to the present end of the stream.
  virtual void place(Mark& mark, Stream stream) = 0;
  virtual void wait_for(Mark mark) = 0;

  // Null if the driver has no graphs. Every node starts with the same arguments.
  virtual std::unique_ptr<Graph> new_graph(std::span<const Graph::Node>, Arguments, Graph::Form) {
    return nullptr;
  }
};

// A device as its own driver counts them, which need not be as lull does.
struct Address {
  bool is_cuda;
  int ordinal;
};

// `twins_before` counts the devices of the same name and back end that lull lists before this one.
Address locate(const DeviceInfo& device, int twins_before);

std::unique_ptr<Driver> open(Address address, Waiting waiting);

}  // namespace lull::bench::direct
