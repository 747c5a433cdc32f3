#include "proto/limits.hpp"

#include "tests/integration/raw_client.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

constexpr std::size_t mib = 1 << 20;
constexpr auto out_of_memory = ErrorCode::out_of_memory;

// PoCL passes for a card with memory of its own.
class Limits : public testing::Test {
 protected:
  Scratch folder_;
  PrivateDaemon daemon_{
      {"--config", folder_.write("lulld.toml", "[limits]\npinned_mib = 16\ndevice_mib = 32\n")},
      {"OPENCL_LAYERS=" + (prefix() / LIBRARIES / GPU_DISGUISE).string()}};
};

wire::Request add_region(std::uint32_t id, std::uint64_t device_bytes) {
  wire::Request request;
  request.mutable_add_region()->set_region(id);
  request.mutable_add_region()->set_device_bytes(device_bytes);
  return request;
}

TEST_F(Limits, DeviceMemoryPastTheLimitIsRefusedUntilSomeIsFreed) {
  const Client client = connect({.device = "opencl", .group = "g"});
  std::optional first = client.buffer<std::byte>(20 * mib);
  EXPECT_THAT([&] { client.buffer<std::byte>(24 * mib); },
              fails_with(out_of_memory, "out of device memory", "limits.device_mib"));
  EXPECT_NO_THROW(connect({.device = "opencl", .group = "g"}).buffer<std::byte>(24 * mib));
  first.reset();
  EXPECT_NO_THROW(client.buffer<std::byte>(24 * mib));
}

TEST_F(Limits, PinnedMemoryPastTheLimitIsRefusedUntilSomeIsFreed) {
  const Client client = connect();
  std::optional first = client.host_array<std::byte>(10 * mib);
  EXPECT_THAT([&] { client.host_array<std::byte>(12 * mib); },
              fails_with(out_of_memory, "limits.pinned_mib"));
  first.reset();
  EXPECT_NO_THROW(client.host_array<std::byte>(12 * mib));
}

TEST_F(Limits, TheWorkerHoldsAClientWithoutTheLibraryToThePinnedLimit) {
  RawClient client("opencl", "");
  const SharedMemory memory = SharedMemory::create("test", 10 * mib);
  client.ask(add_region(1, 0), memory.descriptor());
  EXPECT_THAT([&] { client.ask(add_region(2, 0), memory.descriptor()); },
              fails_with(out_of_memory, "out of pinned memory", "10.0 MiB in use"));
  wire::Request release;
  release.set_release_region(1);
  client.ask(release);
  EXPECT_TRUE(client.ask(add_region(2, 0), memory.descriptor()).has_done());
}

TEST_F(Limits, HandlesPastTheLimitsAreRefused) {
  RawClient client("opencl", "");
  const SharedMemory ring = SharedMemory::create("test", sizeof(RingLayout));
  const auto ask = [&](const wire::Request& request) {
    return client.ask(request, request.has_open_queue() ? ring.descriptor() : -1);
  };
  const auto use = [&](std::uint32_t beyond) {
    std::array<wire::Request, 3> requests{add_region(max_regions + beyond, 1)};
    requests[1].mutable_open_queue()->set_queue(max_queues + beyond);
    requests[2].set_unload(max_programs + beyond);
    return requests;
  };
  for (const wire::Request& request : use(1))
    EXPECT_THAT([&] { ask(request); }, fails_with(ErrorCode::invalid_argument, "are numbered from 1 to"));
  for (const wire::Request& request : use(0)) EXPECT_TRUE(ask(request).has_done());
}

}  // namespace
}  // namespace lull::test
