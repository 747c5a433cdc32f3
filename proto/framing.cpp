#include "proto/framing.hpp"

#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "proto/fail.hpp"
#include "proto/limits.hpp"
#include "proto/text.hpp"

namespace lull {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t length_bytes = sizeof(std::uint32_t);
constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t growth_bytes = 256 << 10;

struct Envelope {
  Envelope(const void* data, std::size_t size) : piece{const_cast<void*>(data), size} {}

  iovec piece;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{
      .msg_iov = &piece, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

// Returns the count, 0 at the end of the stream, or nothing if it would block.
std::optional<std::size_t> receive(int socket, bool block, void* to, std::size_t size, Descriptor& descriptor,
                                   bool needs_descriptor) {
  Envelope envelope(to, size);
  const ssize_t count =
      TEMP_FAILURE_RETRY(::recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC | (block ? 0 : MSG_DONTWAIT)));
  if (count < 0) return errno == EAGAIN ? std::nullopt : std::optional<std::size_t>(0);

  if (const cmsghdr* passed = CMSG_FIRSTHDR(&envelope.header); passed && passed->cmsg_type == SCM_RIGHTS) {
    // Padding leaves room for a second descriptor, which must not leak.
    for (std::size_t at = 0; CMSG_LEN(at) < passed->cmsg_len; at += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(passed) + at, sizeof number);
      descriptor = Descriptor(number);
    }
  }
  if (needs_descriptor && (envelope.header.msg_flags & MSG_CTRUNC))
    fail(ErrorCode::protocol, "a descriptor was lost: a frame had several, or too many files are open");
  return count;
}

}  // namespace

std::string string_with_room(std::size_t bytes) {
  std::string text;
  text.reserve(bytes);
  void* start = text.data();
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes))
    ::madvise(start, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  return text;
}

std::string encode_frame(const Message& message) {
  const std::size_t size = message.ByteSizeLong();
  if (size > max_frame_bytes)
    fail(ErrorCode::invalid_argument, "a message of {} is over the limit of {}", format_bytes(size),
         format_bytes(max_frame_bytes));
  std::string frame = string_with_room(length_bytes + size);
  frame.resize(length_bytes + size);
  std::memcpy(frame.data(), &size, length_bytes);
  message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(frame.data()) + length_bytes);
  return frame;
}

std::string_view body_of(std::string_view frame) { return frame.substr(length_bytes); }

void decode_body(std::string_view body, Message& message) {
  if (!message.ParseFromArray(body.data(), int(body.size())))
    fail(ErrorCode::protocol, "malformed frame: it does not hold a {}", message.GetTypeName());
}

std::optional<std::size_t> send_bytes(int socket, std::string_view bytes, int descriptor, bool block) {
  Envelope envelope(bytes.data(), bytes.size());
  if (descriptor >= 0) {
    cmsghdr* passed = CMSG_FIRSTHDR(&envelope.header);
    *passed = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(passed), &descriptor, sizeof descriptor);
  } else {
    envelope.header.msg_controllen = 0;
  }
  const ssize_t count =
      TEMP_FAILURE_RETRY(::sendmsg(socket, &envelope.header, MSG_NOSIGNAL | (block ? 0 : MSG_DONTWAIT)));
  if (count >= 0) return count;
  return errno == EAGAIN ? std::optional<std::size_t>(0) : std::nullopt;
}

bool send_frame(int socket, const Message& message, int descriptor) {
  const std::string frame = encode_frame(message);
  for (std::string_view rest = frame; !rest.empty(); descriptor = -1) {
    const auto count = send_bytes(socket, rest, descriptor, true);
    if (!count) return false;
    rest.remove_prefix(*count);
  }
  return true;
}

FrameReader::Outcome FrameReader::read(int socket, bool block, Message& message, Descriptor& descriptor) {
  std::string frame;
  const Outcome outcome = read(socket, block, frame, descriptor);
  if (outcome == Outcome::frame) decode_body(body_of(frame), message);
  return outcome;
}

FrameReader::Outcome FrameReader::read(int socket, bool block, std::string& frame, Descriptor& descriptor) {
  for (;;) {
    std::optional<std::size_t> count;
    if (received_ < length_bytes) {
      count = receive(socket, block, length_.data() + received_, length_bytes - received_, descriptor_,
                      needs_descriptors_);
    } else {
      const std::size_t length = std::bit_cast<std::uint32_t>(length_);
      if (length > max_frame_bytes)
        fail(ErrorCode::protocol, "malformed frame: its length of {} is over the limit of {}",
             format_bytes(length), format_bytes(max_frame_bytes));
      const std::size_t whole = length_bytes + length;
      if (frame_.empty()) frame_ = std::move(string_with_room(whole).append(length_.begin(), length_.end()));
      if (received_ == whole) break;
      // Pages are touched as the bytes come, whatever length was announced.
      if (received_ == frame_.size()) frame_.resize(std::min(whole, received_ + growth_bytes));
      count = receive(socket, block, frame_.data() + received_, frame_.size() - received_, descriptor_,
                      needs_descriptors_);
    }
    if (!count) return Outcome::incomplete;
    if (*count == 0 && received_ == 0) return Outcome::closed;
    if (*count == 0) fail(ErrorCode::protocol, "malformed frame: the connection ended in the middle of it");
    received_ += *count;
  }
  received_ = 0;
  descriptor = std::move(descriptor_);
  frame = std::exchange(frame_, {});
  return Outcome::frame;
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()))
    fail_with_errno("make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace lull
