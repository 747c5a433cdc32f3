#pragma once

#include <functional>
#include <lull/error.hpp>
#include <memory>
#include <optional>
#include <type_traits>

#include "daemon/link/event_loop.hpp"
#include "proto/framing.hpp"

namespace lull::daemon {

// Frames on a socket, with no call ever blocking. What the peer is slow to take is queued, and while much is,
// nothing more is read from it. Any thread may `send`; the rest belongs to the loop's.
class Channel {
 public:
  // With the error, if a malformed frame was the cause; the socket then stays open for a last word.
  using OnEnd = std::function<void(const std::optional<Error>&)>;

  Channel(EventLoop& loop, Descriptor socket);
  Channel(const Channel&) = delete;
  // No callback follows, and a callback may do this.
  ~Channel();

  // `Incoming` is a message, or is made of the whole frame, which may throw `protocol`.
  template <class Incoming>
  void listen(std::function<void(Incoming&, Descriptor)> on_frame, OnEnd on_end) {
    auto message = std::make_shared<Incoming>();
    listen(
        [message](std::string frame) {
          if constexpr (std::is_base_of_v<Message, Incoming>) {
            decode_body(body_of(frame), *message);
          } else {
            *message = Incoming(std::move(frame));
          }
        },
        [message, on_frame = std::move(on_frame)](Descriptor descriptor) {
          Incoming whole = std::move(*message);
          on_frame(whole, std::move(descriptor));
        },
        std::move(on_end));
  }

  // Does nothing once the peer is gone.
  void send(const Message& message, Descriptor descriptor = {});
  void forward(std::string frame);
  bool has_unsent() const;

  // While paused, only the peer's hanging up is noticed.
  void pause();
  void resume();

  // Stops reading, and ends the connection for the peer too.
  void close();
  // Stops reading. The task runs, perhaps at once, when the peer has taken all that is queued or is gone.
  void when_sent(Task task);

 private:
  class Socket;

  void listen(std::function<void(std::string)> decode, std::function<void(Descriptor)> on_frame,
              OnEnd on_end);

  std::shared_ptr<Socket> socket_;
};

}  // namespace lull::daemon
