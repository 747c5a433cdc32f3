#pragma once

#include <unordered_map>

#include "client/src/damage.hpp"
#include "client/src/unfinished.hpp"

namespace lull::detail {

// Decides what becomes of each unfinished record of a session that has no worker. One that may have reached
// the device fails, and damages what it was to write. So does one that reads damaged memory, or waits for a
// failed job at the program's wish. The others stay in their rings for the next worker.
//
// All calls need the client's lock.
class Inquest {
 public:
  explicit Inquest(Session& session);

  // Whether anything but a wait may have reached the device.
  bool has_casualties() const;
  // The names of those kernels, for a message.
  std::string suspects() const;

  // The worker has said what ended these.
  void blame(const Lane& lane, std::uint64_t first, std::uint64_t last, const Verdict& verdict);
  void lose(Place memory, const Verdict& verdict) { damage_.add(memory, verdict); }

  // `for_the_rest` may be null. It leaves the rings as they are.
  void judge(const Verdict& for_started, const Verdict& for_the_rest);
  // After that, and only once the worker's process has ended: ends the jobs that have failed.
  void carry_out();

  Damage& damage() { return damage_; }

 private:
  struct Docket {
    Remains remains;
    Intervals<Verdict> blamed;
    std::size_t next = 0;
    std::vector<Verdict> verdicts;  // of the records before `next`
    Verdict of_job;
    Verdict of_queue;

    bool has_judged(std::uint64_t sequence) const;
  };

  // Returns false if it waits for one that has not been judged.
  bool judge_next(Docket& docket);
  Verdict verdict_on(Docket& docket, const Unfinished& record);
  Verdict verdict_on(Position record);
  Verdict dependent_on(const Verdict& verdict);

  std::unordered_map<const Lane*, Docket> dockets_;
  Damage damage_;
  Verdict for_started_;
  Verdict for_the_rest_;
  std::unordered_map<Verdict, Verdict> dependents_;
};

}  // namespace lull::detail
