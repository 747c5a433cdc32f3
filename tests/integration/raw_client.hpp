#pragma once

#include "proto/launch_record.hpp"
#include "proto/lull.pb.h"
#include "proto/ring_writer.hpp"
#include "tests/support/on_device.hpp"

namespace lull::test {

// Speaks the shared-memory protocol without the client library, and so without its checks.
class RawClient {
 public:
  static constexpr RegionId region{1};
  static constexpr std::uint64_t region_bytes = 2 << 20;

  // Attaches, and opens queue 1.
  RawClient(const std::string& device, const std::string& group);

  // Each throws the failure that the worker answers with.
  wire::Reply ask(wire::Request request, int descriptor = -1);
  void add_region();
  KernelLayout load(const wire::Source& source);

  int socket() const { return worker_.get(); }
  RingWriter& ring() { return *ring_; }

  // Waits for all that has been published. Throws the worker's reason if it hangs up instead.
  void wait();
  // Throws the worker's reason for hanging up, once it has.
  void await_expulsion();

 private:
  Descriptor daemon_;
  Descriptor worker_;
  wire::Attached attached_;
  std::optional<SharedMemory> doorbell_;
  std::optional<RingWriter> ring_;
};

// A test whose raw clients share a worker with a well-behaved one, which must come through unharmed.
class BesideANeighbour : public OnDevice {
 protected:
  void SetUp() override;
  void TearDown() override;

  RawClient offender() const { return {step_->device().id, "raw"}; }

 private:
  std::optional<Kernel> step_;
  Buffer<unsigned> value_;
  pid_t worker_ = 0;
};

}  // namespace lull::test
