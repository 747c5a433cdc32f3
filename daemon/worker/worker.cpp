#include "daemon/worker/worker.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <map>
#include <thread>

#include "daemon/device/back_ends.hpp"
#include "daemon/link/worker.pb.h"
#include "daemon/worker/session.hpp"
#include "proto/messages.hpp"

namespace lull::daemon {
namespace {

wire::Report fault_report(const std::exception& error) {
  wire::Report report;
  *report.mutable_fault() = to_wire(error);
  return report;
}

// Drivers start linkers and other programs, which must not keep the supervisor from seeing us go.
Descriptor inherited(int number) {
  ::fcntl(number, F_SETFD, FD_CLOEXEC);
  return Descriptor(number);
}

class Worker {
 public:
  Worker(Descriptor supervisor, Device& device, WorkerCounters& counters)
      : supervisor_(loop_, std::move(supervisor)),
        engine_(device.traits(), counters),
        workshop_(device, engine_) {}

  void run() {
    std::thread([this] {
      try {
        engine_.run();
      } catch (const std::exception& error) {
        supervisor_.send(fault_report(error));
      }
    }).detach();
    supervisor_.listen<wire::Order>(
        [this](wire::Order& order, Descriptor socket) { obey(order, std::move(socket)); },
        [this](const std::optional<Error>&) { loop_.stop(); });
    loop_.run();
  }

 private:
  void obey(const wire::Order& order, Descriptor socket) {
    if (order.has_serve()) serve(order.serve(), std::move(socket), false);
    if (order.has_serve_plain()) serve(order.serve_plain(), std::move(socket), true);
    if (const auto session = sessions_.find(order.dismiss()); session != sessions_.end())
      session->second->end();
    if (order.has_count())
      engine_.post([this] {
        engine_.retire_finished();
        wire::Report report;
        report.mutable_counted();
        supervisor_.send(report);
      });
  }

  void serve(std::uint64_t client, Descriptor socket, bool is_plain) {
    Receipt departure = make_receipt([this, client] {
      wire::Report report;
      report.set_departed(client);
      supervisor_.send(report);
    });
    sessions_[client] = Session::start({loop_, engine_, workshop_}, std::move(socket), is_plain,
                                       std::move(departure), [this, client] { sessions_.erase(client); });
  }

  EventLoop loop_;
  Channel supervisor_;
  Engine engine_;
  Workshop workshop_;
  std::map<std::uint64_t, std::shared_ptr<Session>> sessions_;
};

}  // namespace

void run_discovery(std::string_view back_end) {
  const Descriptor supervisor = inherited(supervisor_descriptor);
  wire::Report report;
  try {
    wire::Devices& devices = *report.mutable_devices();
    for (const wire::Device& device : find_devices(back_end)) *devices.add_found() = device;
  } catch (const std::exception& error) {
    report = fault_report(error);
  }
  send_frame(supervisor.get(), report);
}

void run_worker(std::string_view device_id) {
  Descriptor supervisor = inherited(supervisor_descriptor);
  const SharedMemory counters = SharedMemory::adopt(inherited(counters_descriptor), sizeof(WorkerCounters));
  std::unique_ptr<Device> device;
  try {
    device = open_device(device_id);
  } catch (const std::exception& error) {
    send_frame(supervisor.get(), fault_report(error));
    // Until the supervisor has read that and kills us, or is gone itself.
    for (char ignored = 0; ::read(supervisor.get(), &ignored, 1) > 0;) {
    }
    std::_Exit(1);
  }
  Worker worker(std::move(supervisor), *device, counters.as<WorkerCounters>());
  worker.run();
  // Only the end of the process stops a running kernel, and destructors would wait for it.
  std::_Exit(0);
}

}  // namespace lull::daemon
