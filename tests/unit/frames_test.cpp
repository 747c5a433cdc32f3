#include <fcntl.h>
#include <google/protobuf/message_lite.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cstring>
#include <filesystem>
#include <future>

#include "proto/framing.hpp"
#include "proto/limits.hpp"
#include "proto/lull.pb.h"
#include "tests/support/errors.hpp"
#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

using Outcome = FrameReader::Outcome;

wire::Hello named(const std::string& name) {
  wire::Hello hello;
  hello.set_name(name);
  return hello;
}

std::string length_of(std::uint32_t length) {
  return {reinterpret_cast<const char*>(&length), sizeof length};
}

ino_t inode_of(const Descriptor& descriptor) {
  struct stat status {};
  return ::fstat(descriptor.get(), &status) == 0 ? status.st_ino : 0;
}

long open_descriptors() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

class Framing : public testing::Test {
 protected:
  Framing() { std::tie(sender, receiver) = socket_pair(); }

  void send(std::string_view bytes, int descriptor = -1) const {
    ASSERT_EQ(send_bytes(sender.get(), bytes, descriptor, false), bytes.size());
  }

  // As only a foreign client could.
  void send_with_copies(std::string bytes, std::size_t copies) const {
    const std::vector<int> descriptors(copies, file.get());
    std::vector<char> control(CMSG_SPACE(copies * sizeof(int)));
    iovec piece{bytes.data(), bytes.size()};
    const msghdr header{
        .msg_iov = &piece, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    *rights = {.cmsg_len = CMSG_LEN(copies * sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), descriptors.data(), copies * sizeof(int));
    ASSERT_EQ(::sendmsg(sender.get(), &header, 0), ssize_t(bytes.size()));
  }

  Outcome read(bool block = false) { return reader.read(receiver.get(), block, message, passed); }

  void expect_malformed(const char* reason) {
    EXPECT_THAT([&] { read(); }, fails_with(ErrorCode::protocol, reason));
  }

  const Descriptor file = socket_pair().first;
  Descriptor sender, receiver, passed;
  FrameReader reader;
  wire::Hello message;
};

TEST_F(Framing, AFrameIsALittleEndianLengthAndTheMessage) {
  EXPECT_EQ(encode_frame(named("ab")), std::string("\4\0\0\0\22\2ab", 8));
}

TEST_F(Framing, FramesSurviveBeingSplitAndJoinedAnywhere) {
  Dice dice;
  std::vector<std::string> sent;
  std::string stream;
  while (sent.size() < 1000) {
    sent.emplace_back(dice.of_any_size(9), char(dice.bits()));
    stream += encode_frame(named(sent.back()));
  }
  std::vector<std::string> received;
  for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
    size = 1 + dice.of_any_size(9);
    send(std::string_view(stream).substr(at, size));
    while (read() == Outcome::frame) received.push_back(message.name());
  }
  EXPECT_EQ(received, sent);
}

TEST_F(Framing, AFrameMayBeLargerThanTheSocketHolds) {
  const wire::Hello large = named(std::string(5'000'001, 'x'));
  auto sending = std::async(std::launch::async, [&] { return send_frame(sender.get(), large, file.get()); });
  EXPECT_EQ(read(true), Outcome::frame);
  EXPECT_TRUE(sending.get());
  EXPECT_TRUE(message.name() == large.name());
  EXPECT_EQ(inode_of(passed), inode_of(file));
}

TEST_F(Framing, ADescriptorStaysWithItsOwnFrame) {
  const std::string frame = encode_frame(named("frame"));
  send(frame);
  send(frame, file.get());
  send(frame);
  send(frame.substr(0, 1), sender.get());
  for (const ino_t inode : {ino_t(0), inode_of(file), ino_t(0)}) {
    ASSERT_EQ(read(), Outcome::frame);
    EXPECT_EQ(inode_of(passed), inode);
  }
  ASSERT_EQ(read(), Outcome::incomplete);
  send(frame.substr(1));
  ASSERT_EQ(read(), Outcome::frame);
  EXPECT_EQ(inode_of(passed), inode_of(sender));
  EXPECT_EQ(::fcntl(passed.get(), F_GETFD), FD_CLOEXEC);
}

TEST_F(Framing, SurplusDescriptorsNeverLeak) {
  const long before = open_descriptors();
  send_with_copies(encode_frame(named("two")), 2);
  EXPECT_EQ(read(), Outcome::frame);
  passed = {};
  send_with_copies(encode_frame(named("many")), 10);
  expect_malformed("a frame had several");
  reader = {};
  EXPECT_EQ(open_descriptors(), before);
}

TEST_F(Framing, ALengthOverTheLimitIsRefusedBeforeItsBody) {
  send(length_of(max_frame_bytes));
  EXPECT_EQ(read(), Outcome::incomplete);
  reader = {};
  send(length_of(max_frame_bytes + 1));
  expect_malformed("over the limit of 1.0 GiB");
}

TEST_F(Framing, ABodyThatIsNoMessageIsMalformed) {
  send(length_of(2) + "\xff\xff");
  expect_malformed("does not hold a lull.wire.Hello");
}

TEST_F(Framing, AConnectionMayEndOnlyBetweenFrames) {
  const std::string frame = encode_frame(named("last"));
  for (std::size_t size = 1; size <= frame.size(); ++size) {
    std::tie(sender, receiver) = socket_pair();
    reader = {};
    send(frame.substr(0, size));
    sender = {};
    if (size < frame.size()) expect_malformed("in the middle");
  }
  EXPECT_EQ(read(), Outcome::frame);
  EXPECT_EQ(read(), Outcome::closed);
}

TEST_F(Framing, ASenderTellsAFullSocketFromADeadPeer) {
  const std::string bytes(1 << 20, 'x');
  while (send_bytes(sender.get(), bytes, -1, false) > 0U) continue;
  EXPECT_EQ(send_bytes(sender.get(), bytes, -1, false), 0U);
  receiver = {};
  EXPECT_EQ(send_bytes(sender.get(), bytes, -1, false), std::nullopt);
  EXPECT_FALSE(send_frame(sender.get(), message));
}

}  // namespace
}  // namespace lull::test
