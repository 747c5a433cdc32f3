// What the daemon says about itself.
#pragma once

#include <cstdint>
#include <lull/error.hpp>
#include <lull/terms.hpp>
#include <string>
#include <vector>

namespace lull {

struct DeviceInfo {
  std::string id;  // "cuda:0" or "opencl:1"
  std::string name;
  std::string driver;
  std::string uuid;  // the same for one card under both back ends; empty if the driver has none
  bool is_gpu = false;
  std::uint64_t memory_bytes = 0;
  std::uint32_t compute_units = 0;
  bool is_failing = false;  // its workers keep dying, and a problem says how
};

struct Devices {
  std::vector<DeviceInfo> found;
  std::vector<std::string> problems;  // why a back end, a driver or a device offers nothing
};

struct JobCounts {
  std::uint64_t jobs_completed = 0;  // kernels; transfers are not counted
  std::uint64_t jobs_failed = 0;
  std::uint64_t launches = 0;
  std::uint64_t fused_jobs = 0;    // shared a launch with others
  std::uint64_t chained_jobs = 0;  // ran in a graph
};

struct Status {
  struct Worker {
    int pid = 0;
    std::string device;
    std::string group;
    std::uint32_t clients = 0;  // none while it is kept warm
    JobCounts counts;
  };
  struct Client {
    std::uint64_t id = 0;
    int pid = 0;
    std::string name;         // as the client gave it: escape it before printing
    int worker_pid = 0;       // 0 until it uses a device
    Terms terms;              // its own options and the rules, taken together
    bool is_too_hot = false;  // its kernels wait for the card to cool
  };
  struct Rule {
    std::string target;
    Terms terms;
    bool is_saved = false;
  };

  int pid = 0;
  std::string version;
  std::string socket;
  Devices devices;
  std::vector<Worker> workers;
  std::vector<Client> clients;
  JobCounts totals;
  std::uint64_t worker_restarts = 0;  // workers that were lost while they served a client
  std::vector<Rule> rules;
};

struct RuleChange {
  Terms terms;
  bool resets = false;  // first forgets the target's rule
  bool saves = false;   // keeps the rule across restarts
};

// Neither starts a daemon: both throw `no_daemon` if none runs. `stop_daemon` returns when it is gone.
LULL_API Status daemon_status();
LULL_API void stop_daemon();

// `target` is a client's id, or "pid:", "unit:", "group:" or "device:" and a name. Both return how many
// clients it has now. Only `set_rule` starts a daemon.
LULL_API std::size_t set_rule(const std::string& target, const RuleChange& change);
LULL_API std::size_t cancel_jobs(const std::string& target);

}  // namespace lull
