#pragma once

#include "daemon/link/channel.hpp"
#include "daemon/worker/plain_jobs.hpp"

namespace lull::daemon {

// Answers one client's requests on its socket. Slow ones run on other threads, which keep it alive.
class Session : public std::enable_shared_from_this<Session> {
 public:
  struct Setting {
    EventLoop& loop;
    Engine& engine;
    Workshop& workshop;
    Parts parts;
  };

  // `on_end` runs on the loop when the client is gone or has been expelled.
  static std::shared_ptr<Session> start(const Setting& setting, Descriptor socket, bool is_plain,
                                        Receipt departure, Task on_end);

  Session(const Setting& setting, Descriptor socket, Task on_end);

  Tenancy& tenancy() { return *tenancy_; }
  void end(const std::optional<Error>& reason = std::nullopt);

 private:
  std::shared_ptr<Tenant> make_tenant();
  void send_attached();
  void handle(wire::Request& request, Descriptor descriptor);
  // The reply has no body if it is sent in another way.
  wire::Reply perform(const wire::Request& request, Descriptor descriptor);
  wire::Loaded load(const wire::Load& request);
  // Returns false if it has answered.
  bool add_region(const wire::Request& request, Descriptor descriptor);
  Receipt reply_when_freed(std::uint64_t id);

  const Setting setting_;
  Channel channel_;
  Task on_end_;
  std::optional<Tenancy> tenancy_;
  std::optional<PlainJobs> plain_jobs_;
};

}  // namespace lull::daemon
