// What a queue's ring holds. A job is one record, or a few: its waits, its uploads, its kernel and its
// downloads. Records are numbered from 1 in the order of their writing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <lull/shape.hpp>
#include <span>

#include "proto/job_key.hpp"

namespace lull {

// Ids mean something only to the client that made them. None is 0.
enum class ProgramId : std::uint16_t {};
enum class QueueId : std::uint32_t {};
enum class RegionId : std::uint32_t {};

inline constexpr std::size_t record_alignment = 8;
inline constexpr std::size_t max_record_bytes = 68 << 10;

constexpr std::size_t padded(std::size_t bytes) {
  return (bytes + record_alignment - 1) / record_alignment * record_alignment;
}

// A range of a region. With region 0 it is a null pointer, or the number `size`.
struct Place {
  Place() = default;
  Place(RegionId region, std::uint64_t offset, std::uint64_t size)
      : region(std::uint64_t(region)), offset(offset), size(size) {}

  Place part(std::uint64_t start, std::uint64_t length) const {
    return {RegionId(region), offset + start, length};
  }

  std::uint64_t region : 20 = 0;
  std::uint64_t offset : 44 = 0;
  std::uint64_t size = 0;
};

// Dispatch, box and fill are in opencl_records.hpp.
enum class RecordKind : std::uint8_t {
  launch = 1,
  copy = 2,
  zero = 3,
  after = 4,
  dispatch = 5,
  box = 6,
  fill = 7,
  until = 8
};

struct RecordHeader {
  std::uint32_t size = 0;  // of the whole record
  RecordKind kind{};
  std::uint8_t ends_job = 0;       // somebody may wait for this record
  std::uint8_t independent = 0;    // it may run together with the independent records just before it
  std::uint8_t continues_job = 0;  // that began in another ring
  JobKey key;                      // a hint
};

// One slot for each parameter follows: a value padded to 8 bytes, a Place, or a count of local bytes.
struct LaunchRecord {
  RecordHeader header;
  ProgramId program{};
  std::uint16_t kernel = 0;  // its index in the program
  Shape shape;
};

struct CopyRecord {
  RecordHeader header{sizeof(CopyRecord), RecordKind::copy};
  std::uint32_t reserved = 0;
  Place from;
  Place to;
};

struct ZeroRecord {
  RecordHeader header{sizeof(ZeroRecord), RecordKind::zero};
  std::uint32_t reserved = 0;
  Place place;
};

// Holds back this queue's later records until one of another queue has finished.
struct AfterRecord {
  RecordHeader header{sizeof(AfterRecord), RecordKind::after};
  QueueId queue{};
  std::uint64_t sequence = 0;
};

// Holds back this queue's later records until a time on lull's Clock.
struct UntilRecord {
  RecordHeader header{sizeof(UntilRecord), RecordKind::until, 1};
  std::uint32_t reserved = 0;
  std::int64_t nanoseconds = 0;
};

static_assert(sizeof(UntilRecord) == sizeof(AfterRecord));
static_assert(sizeof(Place) == 16 && sizeof(RecordHeader) == 20 && sizeof(LaunchRecord) == 72);
static_assert(sizeof(CopyRecord) == 56 && sizeof(ZeroRecord) == 40 && sizeof(AfterRecord) == 32);

enum class Route : std::uint8_t { upload, download, within_device, within_host };

inline CopyRecord copy_record(Place from, Place to, Route route) {
  CopyRecord record{.from = from, .to = to};
  record.header.key = JobKey::of_transfer(std::uint8_t(route), from.size);
  return record;
}

inline ZeroRecord zero_record(Place place) {
  ZeroRecord record{.place = place};
  record.header.key = JobKey::of_transfer(UINT8_MAX, place.size);
  return record;
}

}  // namespace lull
