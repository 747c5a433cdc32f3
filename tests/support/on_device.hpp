// Runs a suite once for each kind of device, against a private daemon.
//
//   class Copies : public OnDevice {};
//   LULL_ON_EVERY_DEVICE(Copies);
//   TEST_P(Copies, KeepEveryByte) { gpu().buffer<int>(4) ... }
#pragma once

#include <gtest/gtest.h>

#include <lull/lull.hpp>
#include <optional>

namespace lull::test {

enum class Target { opencl_cpu, opencl_gpu, cuda };

class OnDevice : public testing::TestWithParam<Target> {
 protected:
  // Skips if there is no such device, but fails if the machine has an NVIDIA card.
  void SetUp() override;

  bool is_cuda() const { return GetParam() == Target::cuda; }
  bool is_gpu() const { return GetParam() != Target::opencl_cpu; }

  // The test's own client, and further ones for the same device.
  const Client& gpu() const { return *gpu_; }
  Client another_client(ConnectOptions options = {}) const;

  // Compiles source that is written with kernels/portable.h, in this target's language.
  Program compile(std::string_view portable_source) const { return compile(gpu(), portable_source); }
  Program compile(const Client& client, std::string_view portable_source) const;

  // The kernels/ file with this stem, in this target's language.
  Program sample(std::string_view stem) const;

 private:
  std::string device_;
  std::optional<Client> gpu_;
};

std::string target_name(const testing::TestParamInfo<Target>& target);

}  // namespace lull::test

#define LULL_ON_EVERY_DEVICE(suite)                                                                        \
  INSTANTIATE_TEST_SUITE_P(, suite,                                                                        \
                           testing::Values(lull::test::Target::opencl_cpu, lull::test::Target::opencl_gpu, \
                                           lull::test::Target::cuda),                                      \
                           lull::test::target_name)
