// What a ring tells, after the loss of its worker, of the records that had not finished.
#pragma once

#include <vector>

#include "client/src/lane.hpp"

namespace lull::detail {

struct KnownProgram;

struct Unfinished {
  struct Touch {
    Place place;
    bool reads;
    bool writes;
  };

  bool is_wait() const { return awaited.lane; }

  std::uint64_t sequence = 0;
  std::uint64_t begin = 0;  // positions
  std::uint64_t end = 0;
  std::uint64_t job_end = 0;  // the last record that was handed over with it
  bool has_started = false;
  std::vector<Touch> touches;
  const KnownProgram* program = nullptr;  // of a launch
  std::size_t kernel = 0;
  Position awaited;
  bool is_explicit = false;  // a wait that the program asked for
};

struct Remains {
  Lane* lane;
  RingWriter::Milestone passed;  // all before has ended
  std::vector<Unfinished> records;
};

// For each lane. It needs the client's lock, and throws `protocol` if something has written over a ring.
std::vector<Remains> remains_of(Session& session);

// Makes a record do nothing.
void blank_out(const Lane& lane, const Unfinished& record);

}  // namespace lull::detail
