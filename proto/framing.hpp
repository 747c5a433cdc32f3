// Frames on a unix stream socket: a 4-byte little-endian length, a message, and at most one descriptor.
#pragma once

#include <google/protobuf/message_lite.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "proto/descriptor.hpp"

namespace lull {

using Message = google::protobuf::MessageLite;

// An empty string with room for `bytes`. Page faults would be most of the cost of filling a large one, so
// that gets huge pages.
std::string string_with_room(std::size_t bytes);

// Throws `invalid_argument` if the message is over the limit.
std::string encode_frame(const Message& message);

std::string_view body_of(std::string_view frame);

// Throws `protocol` if it is no such message.
void decode_body(std::string_view body, Message& message);

// Sends as much as the socket takes, with `descriptor` unless that is -1. Returns the count, or nothing if
// the peer is gone.
std::optional<std::size_t> send_bytes(int socket, std::string_view bytes, int descriptor, bool block);

// Blocks. Returns false if the peer is gone.
bool send_frame(int socket, const Message& message, int descriptor = -1);

// Reads exactly one frame at a time, so that a descriptor stays with its own frame.
class FrameReader {
 public:
  enum class Outcome { frame, incomplete, closed };

  FrameReader() = default;
  // Unless it `needs_descriptors`, a frame whose descriptor this process has no room for comes without it.
  explicit FrameReader(bool needs_descriptors) : needs_descriptors_(needs_descriptors) {}

  // On `frame`, fills `message` and `descriptor`. Throws `protocol` if the frame is malformed or cut short.
  Outcome read(int socket, bool block, Message& message, Descriptor& descriptor);
  // The same, for a frame that is left as it came.
  Outcome read(int socket, bool block, std::string& frame, Descriptor& descriptor);

 private:
  bool needs_descriptors_ = true;
  std::array<unsigned char, 4> length_{};
  std::size_t received_ = 0;  // of length and body together
  std::string frame_;
  Descriptor descriptor_;
};

std::pair<Descriptor, Descriptor> socket_pair();

}  // namespace lull
