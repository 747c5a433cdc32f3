#include "tests/groups/groups.hpp"

#include <algorithm>

namespace lull::test {
namespace {

std::optional<Status::Worker> status_of(pid_t worker) {
  const Status status = daemon_status();
  const auto found = std::ranges::find(status.workers, worker, &Status::Worker::pid);
  return found == status.workers.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::string InGroup::group() {
  const std::string_view test = testing::UnitTest::GetInstance()->current_test_info()->name();
  return "group-" + std::to_string(std::hash<std::string_view>()(test));
}

Tenant InGroup::join(const std::string& name, const std::string& group) const {
  const Client client = another_client({.group = group, .name = name});
  return {client, compile(client, chain_source)};
}

Member InGroup::start_member(const Tenant& neighbour, const std::string& name, Member::Task task) {
  return {neighbour.program.kernel("advance").device().id, group(), name, task};
}

Streamer::Streamer(const Tenant& tenant)
    : thread_([this, chains = std::array{tenant.chain(1), tenant.chain(2)}]() mutable {
        EXPECT_NO_THROW(for (; is_wanted_; ++checks_) {
          chains[checks_ % 2].extend(2000);
          ASSERT_TRUE(chains[1 - checks_ % 2].is_right());
        });
      }) {}

Streamer::~Streamer() {
  is_wanted_ = false;
  thread_.join();
}

bool Streamer::makes_progress() const {
  // The first two checks may be of jobs that had been submitted already.
  return eventually([this, goal = checks_ + 3] { return checks_ >= goal; });
}

bool serves(pid_t worker, unsigned clients) {
  const auto status = status_of(worker);
  return status && status->clients == clients;
}

JobCounts counts_of(pid_t worker) { return status_of(worker).value().counts; }

}  // namespace lull::test
