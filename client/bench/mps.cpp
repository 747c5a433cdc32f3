#include "client/bench/mps.hpp"

#include <sstream>

#include "client/bench/children.hpp"
#include "proto/fail.hpp"

namespace lull::bench {
namespace {

constexpr const char* control_program = "nvidia-cuda-mps-control";

class ControlDaemon {
 public:
  explicit ControlDaemon(const Setup& setup)
      : variables_{{"CUDA_MPS_PIPE_DIRECTORY", folders_ / "pipe"},
                   {"CUDA_MPS_LOG_DIRECTORY", folders_ / "log"}},
        patience_(setup.patience) {
    for (const auto& [name, folder] : variables_) std::filesystem::create_directory(folder);
    run_program({{control_program, "-d"}, variables_}, patience_);
  }

  ~ControlDaemon() {
    try {
      tell("quit");
    } catch (const std::exception& error) {
      std::fprintf(stderr, "lull bench: MPS may still be running: %s\n", error.what());
    }
  }

  // The server starts with the first client, and stays after it. A client that cannot reach it runs on its
  // own without a word, so the server's presence is the proof that MPS works.
  Sharing start_server(direct::Address device) const {
    run_children(1, patience_, [&](std::size_t) {
      set_variables(variables_);
      direct::open(device, direct::Waiting::blocking);
    });
    Sharing sharing{variables_};
    std::istringstream list(tell("get_server_list"));
    for (pid_t pid = 0; list >> pid;) sharing.servers.workers.push_back(pid);
    if (sharing.servers.workers.empty()) fail(ErrorCode::no_device, "its server did not start");
    return sharing;
  }

 private:
  std::string tell(const std::string& command) const {
    return run_program({{control_program}, variables_, command + "\n"}, patience_).text;
  }

  Scratch folders_;
  Variables variables_;
  Seconds patience_;
};

}  // namespace

std::vector<std::string> with_mps(const Setup& setup, const std::function<void(const Sharing&)>& measure) {
  if (!setup.is_cuda()) return {"MPS is left out: it serves only CUDA"};
  std::optional<ControlDaemon> control;
  Sharing sharing;
  try {
    sharing = control.emplace(setup).start_server(setup.address);
  } catch (const Error& error) {
    return {fmt::format("MPS is left out: {}", error.what())};
  }
  measure(sharing);
  return {};
}

}  // namespace lull::bench
