#pragma once

#include <boost/container/small_vector.hpp>

#include "client/src/allocation.hpp"

namespace lull::detail {

template <class T>
using Few = boost::container::small_vector<T, 6>;

// The records of one job. They enter their rings all together or not at all, each after the waits that its
// memory calls for. All calls need the client's lock, and all spans must be reachable from the lanes'
// session.
class JobDraft {
 public:
  enum class Mode { read, update, overwrite };
  struct Touch {
    Span span;
    Mode mode;
  };

  // `record` and `touches` must outlive the draft.
  void add_launch(Lane& lane, RecordHeader& record, std::span<const Touch> touches);
  void add_copy(Lane& lane, const Span& from, const Span& to, bool is_main);

  // A lane that has too little room, if there is one.
  Lane* crowded_lane() const;

  // `predecessor` is the end of the queue's last job. This one is not seen to end before it.
  Ticket commit(Position predecessor);
  // After that, and without the lock.
  void ring() const;

 private:
  struct Step {
    Lane* lane;
    RecordHeader* launch;  // null for a copy
    std::span<const Touch> launch_touches;
    std::array<Touch, 2> copy_touches;

    std::span<const Touch> touches() const { return launch ? launch_touches : copy_touches; }
  };

  static void make_ready(Lane& lane, const Touch& touch);
  static Position append(const Step& step);

  Few<Step> steps_;
  std::size_t main_ = 0;
};

}  // namespace lull::detail
