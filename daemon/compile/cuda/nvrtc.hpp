#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/compile/snapshot.hpp"

struct _nvrtcProgram;  // NOLINT(bugprone-reserved-identifier)

namespace lull::daemon::cuda {

// Tells one installation of NVRTC and its headers from another, without loading it.
const std::string& nvrtc_identity();

// Such as "13.0": that of NVRTC, or without one that which lull was built with.
std::string toolkit_version();

// One run of NVRTC, and what it made.
class NvrtcRun {
 public:
  struct Request {
    std::vector<std::string> options;
    std::vector<std::string> name_expressions;
    std::string appendix;  // compiled after the source
  };

  // Throws as `Compiler::compile` does, or `no_device` if NVRTC is not installed.
  NvrtcRun(const Snapshot& source, const Request& request);

  std::string log() const;
  std::string ptx() const;
  std::string cubin() const;  // empty for a virtual architecture
  std::string lowered_name(const std::string& expression) const;

 private:
  struct Destroy {
    void operator()(_nvrtcProgram* program) const;
  };

  std::unique_ptr<_nvrtcProgram, Destroy> program_;
};

}  // namespace lull::daemon::cuda
