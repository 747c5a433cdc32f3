#include "daemon/link/channel.hpp"

#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <deque>
#include <mutex>

namespace lull::daemon {
namespace {

using Waitable = boost::asio::posix::stream_descriptor;

constexpr std::size_t most_unsent_bytes = 1 << 20;
// Then other sockets get a turn.
constexpr int frames_in_a_row = 64;

}  // namespace

// Pending waits hold it weakly. Asio only reports readiness: its own reads would drop passed descriptors.
class Channel::Socket : public std::enable_shared_from_this<Socket> {
 public:
  Socket(EventLoop& loop, Descriptor socket) : loop_(loop), waitable_(loop.context(), socket.release()) {}

  void listen(std::function<void(std::string)> decode, std::function<void(Descriptor)> on_frame,
              OnEnd on_end) {
    decode_ = std::move(decode);
    on_frame_ = std::move(on_frame);
    on_end_ = std::move(on_end);
    when(Waitable::wait_error, [](Socket& self) {
      self.has_hung_up_ = true;
      if (self.is_paused_) self.end(std::nullopt);
    });
    await_input();
  }

  void send(std::string frame, Descriptor descriptor) {
    const std::scoped_lock lock(output_mutex_);
    unsent_bytes_ += frame.size();
    output_.push_back({std::move(frame), std::move(descriptor)});
    if (output_.size() == 1 && !flush())
      loop_.post([weak = weak_from_this()] {
        if (const auto self = weak.lock()) self->await_room();
      });
  }

  bool has_unsent() const { return unsent_bytes_ > 0; }

  void set_paused(bool paused) {
    is_paused_ = paused;
    await_input();
  }

  void close() {
    has_ended_ = true;
    ::shutdown(waitable_.native_handle(), SHUT_RDWR);
  }

  void disown() {
    has_ended_ = true;
    on_sent_ = nullptr;
  }

  void when_sent(Task task) {
    has_ended_ = true;
    if (!unsent_bytes_) return task();
    on_sent_ = std::move(task);
  }

 private:
  struct Outgoing {
    std::string frame;
    Descriptor descriptor;
    std::size_t sent = 0;
  };

  template <class Handler>
  void when(Waitable::wait_type event, Handler handler) {
    waitable_.async_wait(event, [weak = weak_from_this(), handler](boost::system::error_code error) {
      if (const auto self = weak.lock(); self && !error) handler(*self);
    });
  }

  bool may_read() const {
    return !has_ended_ && !is_paused_ && decode_ && unsent_bytes_ <= most_unsent_bytes;
  }

  void await_input() {
    if (!may_read() || std::exchange(is_awaiting_input_, true)) return;
    when(Waitable::wait_read, [](Socket& self) {
      self.is_awaiting_input_ = false;
      self.read();
    });
  }

  void read() {
    for (int count = 0; count < frames_in_a_row && may_read(); ++count) {
      Descriptor descriptor;
      FrameReader::Outcome outcome{};
      try {
        std::string frame;
        outcome = reader_.read(waitable_.native_handle(), false, frame, descriptor);
        if (outcome == FrameReader::Outcome::frame) decode_(std::move(frame));
      } catch (const Error& error) {
        return end(error);
      } catch (const std::bad_alloc&) {
        return end(Error(ErrorCode::protocol, "a frame was too large for the daemon's memory"));
      }
      if (outcome == FrameReader::Outcome::closed) return end(std::nullopt);
      if (outcome == FrameReader::Outcome::incomplete) break;
      on_frame_(std::move(descriptor));
    }
    if (is_paused_ && has_hung_up_) return end(std::nullopt);
    await_input();
  }

  void end(const std::optional<Error>& error) {
    if (!has_ended_.exchange(true)) on_end_(error);
  }

  // Returns whether nothing is left to send.
  bool flush() {
    while (!output_.empty()) {
      Outgoing& next = output_.front();
      const std::string_view rest = std::string_view(next.frame).substr(next.sent);
      const std::size_t count =
          send_bytes(waitable_.native_handle(), rest, next.sent ? -1 : next.descriptor.get(), false)
              .value_or(rest.size());
      if (count == 0) return false;
      unsent_bytes_ -= count;
      next.sent += count;
      if (count == rest.size()) output_.pop_front();
    }
    return true;
  }

  void await_room() {
    when(Waitable::wait_write, [](Socket& self) {
      if (const std::scoped_lock lock(self.output_mutex_); !self.flush()) self.await_room();
      self.await_input();
      if (self.on_sent_ && !self.unsent_bytes_) std::exchange(self.on_sent_, nullptr)();
    });
  }

  EventLoop& loop_;
  Waitable waitable_;

  FrameReader reader_;
  std::function<void(std::string)> decode_;
  std::function<void(Descriptor)> on_frame_;
  OnEnd on_end_;
  Task on_sent_;
  bool is_paused_ = false;
  bool is_awaiting_input_ = false;
  bool has_hung_up_ = false;
  std::atomic<bool> has_ended_ = false;

  std::mutex output_mutex_;
  std::deque<Outgoing> output_;
  std::atomic<std::size_t> unsent_bytes_ = 0;
};

Channel::Channel(EventLoop& loop, Descriptor socket)
    : socket_(std::make_shared<Socket>(loop, std::move(socket))) {}

Channel::~Channel() { socket_->disown(); }

void Channel::listen(std::function<void(std::string)> decode, std::function<void(Descriptor)> on_frame,
                     OnEnd on_end) {
  socket_->listen(std::move(decode), std::move(on_frame), std::move(on_end));
}

void Channel::send(const Message& message, Descriptor descriptor) {
  socket_->send(encode_frame(message), std::move(descriptor));
}

void Channel::forward(std::string frame) { socket_->send(std::move(frame), {}); }
bool Channel::has_unsent() const { return socket_->has_unsent(); }
void Channel::when_sent(Task task) { socket_->when_sent(std::move(task)); }
void Channel::pause() { socket_->set_paused(true); }
void Channel::resume() { socket_->set_paused(false); }
void Channel::close() { socket_->close(); }

}  // namespace lull::daemon
