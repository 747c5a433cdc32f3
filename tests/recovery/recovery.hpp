#pragma once

#include <csignal>

#include "proto/clock.hpp"
#include "tests/recovery/survivor.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {

using testing::Each;
using testing::ElementsAre;
using Words = std::vector<unsigned>;

inline constexpr auto interrupted = ErrorCode::interrupted;

class Recovery : public OnDevice {
 protected:
  // Leaves a daemon for the next test.
  void TearDown() override;

  Survivor survivor(ConnectOptions options = {}) const;
  bool keeps_buffers() const { return GetParam() != Target::opencl_gpu; }
  static void restart_daemon(int signal);
};

inline Words words_of(const HostArray<unsigned>& array) { return {array.begin(), array.end()}; }

}  // namespace lull::test

#define LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT() \
  if (!keeps_buffers()) GTEST_SKIP() << "OpenCL memory on a GPU does not outlive its worker"
