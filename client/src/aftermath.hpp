#pragma once

#include <vector>

#include "client/src/lifeline.hpp"

namespace lull::detail {

class Inquest;
class Session;

// What a session does about its worker's events and its end.
class Aftermath final : public Lifeline::Owner {
 public:
  explicit Aftermath(Session& session) : session_(session) {}

  void hear(const wire::Reply& event) override;
  bool outlive(const Error& cause) override;
  bool has_unfinished_jobs() override;
  void fail_unfinished_jobs(const Error& error) override;
  void end(const Error& error, bool is_closing) override;

 private:
  Error interruption(const Error& cause, const Inquest& inquest) const;
  void conclude(Inquest& inquest);

  Session& session_;
  std::vector<wire::Overdue> overdue_;
  std::uint64_t started_before_ = 0;  // by earlier workers
};

}  // namespace lull::detail
