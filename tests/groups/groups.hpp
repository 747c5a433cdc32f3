#pragma once

#include <atomic>
#include <thread>

#include "tests/groups/chain.hpp"
#include "tests/groups/member.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {

// A client with chain_source loaded.
struct Tenant {
  Client client;
  Program program;

  Chain chain(unsigned first_salt = 1) const { return {client, program, first_salt}; }
};

class InGroup : public OnDevice {
 protected:
  // Of the test's own, so that nothing of an earlier test is in its worker.
  static std::string group();

  Tenant join(const std::string& name, const std::string& group = InGroup::group()) const;
  static Member start_member(const Tenant& neighbour, const std::string& name, Member::Task task);
};

// Checks one chain while another runs, in a thread, so that it always has jobs in flight.
class Streamer {
 public:
  explicit Streamer(const Tenant& tenant);
  ~Streamer();

  // Returns when it has got further right results.
  bool makes_progress() const;

 private:
  std::atomic<unsigned> checks_ = 0;
  std::atomic<bool> is_wanted_ = true;
  std::thread thread_;
};

// False if the worker is gone.
bool serves(pid_t worker, unsigned clients);
JobCounts counts_of(pid_t worker);

}  // namespace lull::test
