#include "client/bench/sides.hpp"

#include "client/cli/drop_in.hpp"
#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/limits.hpp"

namespace lull::bench {
namespace {

Client connect_to(const DeviceInfo& device, ConnectOptions options) {
  options.device = device.id;
  return connect(options);
}

Servers daemon_processes() {
  const Status status = daemon_status();
  Servers servers{.supervisors = {status.pid}};
  for (const Status::Worker& worker : status.workers) servers.workers.push_back(worker.pid);
  if (servers.workers.empty()) fail(ErrorCode::internal, "the daemon lists no worker whose CPU to count");
  return servers;
}

std::shared_ptr<direct::Driver> open_driver(const Setup& setup, direct::Waiting waiting,
                                            const Sharing& sharing) {
  set_variables(setup.driver_variables);
  set_variables(sharing.variables);
  return direct::open(setup.address, waiting);
}

std::shared_ptr<direct::Driver> open_drop_in(const Setup& setup, const DropIn& drop_in) {
  set_variables(setup.driver_variables);
  set_variables({{"LULL_GROUP", drop_in.group}});
  cli::choose_drop_in_driver();
  return direct::open(setup.address, direct::Waiting::blocking);
}

}  // namespace

LullSide::LullSide(const Setup& setup, ConnectOptions options)
    : setup(setup),
      client(connect_to(setup.chosen, std::move(options))),
      program(client.compile_file(setup.source)),
      queue(client.queue()),
      servers(daemon_processes()) {}

DirectSide::DirectSide(const Setup& setup, direct::Waiting waiting, const Sharing& sharing)
    : setup(setup),
      driver(open_driver(setup, waiting, sharing)),
      module(driver->load(read_file(setup.binary, max_source_bytes))),
      stream(driver->new_stream()),
      servers(sharing.servers) {}

DirectSide::DirectSide(const Setup& setup, const DropIn& drop_in)
    : setup(setup),
      driver(open_drop_in(setup, drop_in)),
      module(driver->load(driver->compile(read_file(setup.source, max_source_bytes)))),
      stream(driver->new_stream()),
      servers(daemon_processes()) {}

direct::Slice DirectSide::allocate_zeroed(std::size_t bytes) const {
  const direct::Slice slice = driver->allocate(bytes);
  const std::vector<std::byte> zeros(bytes);
  driver->write(stream, zeros.data(), slice);
  return slice;
}

Usage measure_in_step(const Barrier& clients, const Servers& servers, const std::function<void()>& work) {
  clients.arrive_and_wait();
  const Meter meter(servers);
  clients.arrive_and_wait();
  work();
  clients.arrive_and_wait();
  const Usage usage = meter.read();
  clients.arrive_and_wait();
  return usage;
}

std::string name_of(const Setup& setup, direct::Waiting waiting) {
  if (!setup.is_cuda()) return "direct";
  return waiting == direct::Waiting::spin ? "spin" : "blocking";
}

void verify(bool right, std::string_view what) {
  if (!right) fail(ErrorCode::internal, "wrong result: {}", what);
}

}  // namespace lull::bench
