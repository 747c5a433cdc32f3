// What a worker's socket does with malformed requests.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "proto/framing.hpp"
#include "tests/integration/raw_client.hpp"
#include "tests/support/errors.hpp"

namespace lull::test {
namespace {

constexpr auto protocol = ErrorCode::protocol;
constexpr auto invalid = ErrorCode::invalid_argument;
constexpr int all_seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

class WorkerRequests : public BesideANeighbour {};
LULL_ON_EVERY_DEVICE(WorkerRequests);

Descriptor memfd(std::size_t size, int seals) {
  Descriptor file(::memfd_create("test", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  EXPECT_EQ(::ftruncate(file.get(), off_t(size)), 0);
  EXPECT_EQ(::fcntl(file.get(), F_ADD_SEALS, seals), 0);
  return file;
}

wire::Request open_queue(std::uint32_t id) {
  wire::Request request;
  request.mutable_open_queue()->set_queue(id);
  return request;
}

wire::Request add_region(std::uint32_t id, std::uint64_t device_bytes = 0) {
  wire::Request request;
  request.mutable_add_region()->set_region(id);
  request.mutable_add_region()->set_device_bytes(device_bytes);
  return request;
}

TEST_P(WorkerRequests, SharedMemoryMustBeASealedMemfdOfItsSize) {
  constexpr std::size_t size = sizeof(RingLayout);
  for (const wire::Request& request : {open_queue(2), add_region(1)}) {
    const auto sending = [&](const Descriptor& file) { offender().ask(request, file.get()); };
    EXPECT_THAT([&] { sending({}); }, fails_with(protocol, "must come as a memfd"));
    EXPECT_THAT([&] { sending(socket_pair().first); }, fails_with(protocol, "must come as a memfd"));
    EXPECT_THAT([&] { sending(memfd(size, 0)); }, fails_with(protocol, "seals"));
    EXPECT_THAT([&] { sending(memfd(size, all_seals & ~F_SEAL_SHRINK)); }, fails_with(protocol, "SHRINK"));
    EXPECT_THAT([&] { sending(memfd(0, all_seals)); }, fails_with(protocol, "0 bytes is shorter"));
    EXPECT_THAT([&] { sending(memfd(size, all_seals | F_SEAL_WRITE)); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("shared memory")));
  }
  EXPECT_THAT([&] { offender().ask(open_queue(2), memfd(size - 1, all_seals).get()); },
              fails_with(protocol, "shorter"));
}

TEST_P(WorkerRequests, ARequestOutOfRangeIsOnlyRefused) {
  RawClient client = offender();
  const Descriptor memory = memfd(sizeof(RingLayout), all_seals);
  for (const std::uint32_t id : {0U, UINT32_MAX}) {
    EXPECT_THAT([&] { client.ask(open_queue(id), memory.get()); },
                fails_with(invalid, "queues are numbered"));
    EXPECT_THAT([&] { client.ask(add_region(id), memory.get()); },
                fails_with(invalid, "regions are numbered"));
    wire::Request unload;
    unload.set_unload(id);
    EXPECT_THAT([&] { client.ask(unload); }, fails_with(invalid, "programs are numbered"));
  }
  EXPECT_THAT([&] { client.ask(add_region(1, UINT64_MAX)); }, fails_with(ErrorCode::out_of_memory, "wanted"));
  wire::Request request = open_queue(2);
  request.mutable_open_queue()->set_wait(wire::Wait(wire::Wait_MAX + 1));
  EXPECT_THAT([&] { client.ask(request, memory.get()); }, fails_with(invalid, "way to wait"));
  request.mutable_submit();
  EXPECT_THAT([&] { client.ask(request); }, fails_with(invalid, "does not take this request"));
  EXPECT_TRUE(client.ask(open_queue(2), memory.get()).has_done());
}

TEST_P(WorkerRequests, AQueueCannotBeOpenedTwice) {
  RawClient client = offender();
  const auto open_again = [&] {
    client.ask(open_queue(1), client.ring().descriptor());
    client.await_expulsion();
  };
  EXPECT_THAT(open_again, fails_with(protocol, "opened twice"));
}

TEST_P(WorkerRequests, AMalformedFrameIsNamed) {
  using namespace std::string_view_literals;
  for (const auto& frame :
       {std::pair("\2\0\0\0\xff\xff"sv, "does not hold"), std::pair("\xff\xff\xff\xff"sv, "over the limit"),
        std::pair("\2\0\0\0\x08"sv, "in the middle")}) {
    RawClient client = offender();
    send_bytes(client.socket(), frame.first, -1, true);
    ::shutdown(client.socket(), SHUT_WR);
    EXPECT_THAT([&] { client.await_expulsion(); }, fails_with(protocol, "malformed frame", frame.second));
  }
}

}  // namespace
}  // namespace lull::test
