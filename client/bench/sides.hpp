// The two ways to the device that each row compares. Both exist only in child processes.
#pragma once

#include <lull/lull.hpp>

#include "client/bench/children.hpp"
#include "client/bench/meter.hpp"
#include "client/bench/mps.hpp"
#include "client/bench/private_daemon.hpp"

namespace lull::bench {

// Enough for lull to learn a job's duration. The baselines get as many.
inline constexpr std::size_t warm_up_jobs = 20;

struct LullSide {
  explicit LullSide(const Setup& setup, ConnectOptions options = {});

  const Setup& setup;
  Client client;
  Program program;
  Queue queue;
  Servers servers;
};

// Puts lull's OpenCL driver in the vendor's place, as `lull exec` does.
struct DropIn {
  std::string group;
};

// A program that knows only the vendor's interface. Copies share the context.
struct DirectSide {
  DirectSide(const Setup& setup, const DropIn& drop_in);
  DirectSide(const Setup& setup, direct::Waiting waiting, const Sharing& sharing = {});

  direct::Function function(const char* name) const { return driver->function(module, name); }
  direct::Slice allocate_zeroed(std::size_t bytes) const;
  void finish() const { driver->finish(stream); }

  template <class T>
  std::vector<T> to_vector(direct::Slice slice) const {
    std::vector<T> values(slice.bytes / sizeof(T));
    driver->read(stream, slice, values.data());
    return values;
  }

  const Setup& setup;
  std::shared_ptr<direct::Driver> driver;
  direct::Module module;
  direct::Stream stream;
  Servers servers;
};

template <class Measure>
auto on_lull(const Setup& setup, const ConnectOptions& options, const Measure& measure) {
  const PrivateDaemon daemon(setup);
  return in_child(setup.patience, [&] { return measure(LullSide(setup, options)); });
}

template <class Measure>
auto on_driver(const Setup& setup, direct::Waiting waiting, const Measure& measure) {
  return in_child(setup.patience, [&] { return measure(DirectSide(setup, waiting)); });
}

template <class Measure>
auto on_drop_in(const Setup& setup, const Measure& measure) {
  const PrivateDaemon daemon(setup);
  return in_child(setup.patience, [&] { return measure(DirectSide(setup, DropIn{})); });
}

// For clients that work at the same time: each one's measure spans the work of all, however late one starts.
Usage measure_in_step(const Barrier& clients, const Servers& servers, const std::function<void()>& work);

// What the report calls the driver that waits in this way.
std::string name_of(const Setup& setup, direct::Waiting waiting);

// Throws unless a result is `right`.
void verify(bool right, std::string_view what);

}  // namespace lull::bench
