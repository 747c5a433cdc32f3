#include "daemon/worker/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>

#include "daemon/device/back_ends.hpp"
#include "daemon/link/heap.hpp"
#include "daemon/link/worker.pb.h"
#include "daemon/worker/gates.hpp"
#include "daemon/worker/session.hpp"
#include "daemon/worker/thermometer.hpp"
#include "proto/messages.hpp"

namespace lull::daemon {
namespace {

// What a client has left running is given this long, before the next client is sent to another worker.
constexpr Duration grace_for_last_jobs = 50ms;
// The client whose compile is stuck must hear that before it hears of the worker's end.
constexpr Duration time_for_last_answers = 200ms;
constexpr Duration time_for_last_jobs = 5s;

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

// A driver that hangs would keep us from reading that the supervisor is gone.
Descriptor follow_supervisor() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return inherited(supervisor_descriptor);
}

class Worker {
 public:
  Worker(Descriptor supervisor, Device& device, WorkerCounters& counters, const Settings& settings)
      : supervisor_(loop_, std::move(supervisor)),
        engine_(device.traits(), counters),
        workshop_(device, engine_, settings, [this](const Error& error) { give_up(error); }) {}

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
    wire::Report report;
    *report.mutable_ready() = workshop_.device().description();
    supervisor_.send(report);
    loop_.run();
  }

 private:
  // Neighbours' jobs get time to finish.
  void give_up(const Error& error) {
    const Task report = [this, error] { supervisor_.send(fault_report(error)); };
    loop_.post([this, report] {
      last_steps_.push_back(loop_.after(time_for_last_answers, [this, report] { drain(report); }));
      last_steps_.push_back(loop_.after(time_for_last_jobs, report));
    });
  }

  void obey(const wire::Order& order, Descriptor descriptor) {
    if (const bool is_plain = order.has_serve_plain(); is_plain || order.has_serve()) {
      serve(is_plain ? order.serve_plain() : order.serve(), std::move(descriptor), is_plain,
            {order.first_part(), order.parts()});
    } else if (order.has_commons()) {
      gates_.emplace(engine_, std::move(descriptor));
    }
    if (const auto session = sessions_.find(order.regime().client()); session != sessions_.end())
      gates_->apply(session->second->tenancy().tenant(), order.regime());
    if (const auto session = sessions_.find(order.cancel()); session != sessions_.end())
      session->second->tenancy().cancel_all();
    if (const auto session = sessions_.find(order.dismiss()); session != sessions_.end())
      session->second->end();
    if (order.has_drain())
      drain([this] {
        wire::Report report;
        report.mutable_drained();
        supervisor_.send(report);
      });
    if (order.has_count())
      engine_.post([this] {
        engine_.retire_finished();
        wire::Report report;
        report.mutable_counted();
        supervisor_.send(report);
      });
  }

  void drain(Task on_drained) {
    engine_.post([this] { engine_.start_no_more_jobs(); });
    engine_.when_drained(std::move(on_drained));
  }

  void serve(std::uint64_t client, Descriptor socket, bool is_plain, Parts parts) {
    if (is_plain || sessions_.empty()) is_plain ? reuse_memory_of_frames() : keep_large_blocks_apart();
    Receipt departure = make_receipt([this, client] {
      wire::Report report;
      report.set_departed(client);
      supervisor_.send(report);
    });
    sessions_[client] = Session::start({loop_, engine_, workshop_, parts}, std::move(socket), is_plain,
                                       std::move(departure), [this, client] { see_off(client); });
    last_jobs_ = nullptr;
  }

  void see_off(std::uint64_t client) {
    std::erase_if(ended_sessions_, [](const auto& session) { return session.expired(); });
    ended_sessions_.emplace_back(sessions_.extract(client).mapped());
    if (sessions_.empty()) last_jobs_ = loop_.after(grace_for_last_jobs, [this] { tell_if_held_up(); });
  }

  void tell_if_held_up() {
    std::erase_if(ended_sessions_, [](const auto& session) { return session.expired(); });
    engine_.post([this, has_requests = !ended_sessions_.empty()] {
      engine_.retire_finished();
      const WorkerCounters& counters = engine_.facilities().counters;
      if (!has_requests && counters.jobs_started == counters.jobs_completed + counters.jobs_refused) return;
      wire::Report report;
      report.mutable_held_up();
      supervisor_.send(report);
    });
  }

  EventLoop loop_;
  Channel supervisor_;
  Engine engine_;
  Workshop workshop_;
  std::optional<Gates> gates_;
  std::map<std::uint64_t, std::shared_ptr<Session>> sessions_;
  std::vector<std::weak_ptr<Session>> ended_sessions_;  // alive while a request of theirs runs
  Subscription last_jobs_;
  std::vector<Subscription> last_steps_;
};

}  // namespace

void run_discovery(std::string_view back_end) {
  const Descriptor supervisor = follow_supervisor();
  wire::Report report;
  try {
    *report.mutable_devices() = find_devices(back_end);
  } catch (const std::exception& error) {
    report = fault_report(error);
  }
  send_frame(supervisor.get(), report);
}

void run_thermometer() {
  const Descriptor supervisor = follow_supervisor();
  try {
    report_temperatures(supervisor.get());
  } catch (const std::exception& error) {
    send_frame(supervisor.get(), fault_report(error));
  }
}

void run_worker(std::string_view device_id, const Settings& settings) {
  Descriptor supervisor = follow_supervisor();
  const SharedMemory counters = SharedMemory::adopt(inherited(counters_descriptor), sizeof(WorkerCounters));
  // What a driver prints for a kernel must be out when that kernel ends.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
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
  Worker worker(std::move(supervisor), *device, counters.as<WorkerCounters>(), settings);
  worker.run();
  // Only the end of the process stops a running kernel, and destructors would wait for it.
  std::_Exit(0);
}

}  // namespace lull::daemon
