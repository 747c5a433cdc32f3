// Frames on a unix stream socket: a 4-byte little-endian length, a message, and at most one descriptor.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "proto/descriptor.hpp"

namespace google::protobuf {
class MessageLite;
}

namespace lull {

using Message = google::protobuf::MessageLite;

// Throws `invalid_argument` if the message is over the limit.
std::string encode_frame(const Message& message);

// Sends as much as the socket takes, with `descriptor` unless that is -1. Returns the count, or nothing if
// the peer is gone.
std::optional<std::size_t> send_bytes(int socket, std::string_view bytes, int descriptor, bool block);

// Blocks. Returns false if the peer is gone.
bool send_frame(int socket, const Message& message, int descriptor = -1);

// Reads exactly one frame at a time, so that a descriptor stays with its own frame.
class FrameReader {
 public:
  enum class Outcome { frame, incomplete, closed };

  // On `frame`, fills `message` and `descriptor`. Throws `protocol` if the frame is malformed or cut short.
  Outcome read(int socket, bool block, Message& message, Descriptor& descriptor);

 private:
  std::array<unsigned char, 4> length_{};
  std::size_t received_ = 0;  // of length and body together
  std::string body_;
  Descriptor descriptor_;
};

std::pair<Descriptor, Descriptor> socket_pair();

}  // namespace lull
