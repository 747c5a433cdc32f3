#include "client/src/unfinished.hpp"

#include "client/src/session.hpp"
#include "proto/ring_reader.hpp"

namespace lull::detail {
namespace {

void require(bool holds) {
  if (!holds) fail(ErrorCode::protocol, "a queue's memory has been written over, most likely by a kernel");
}

template <class T>
T field(std::span<const std::byte> record, std::size_t offset = 0) {
  require(offset + sizeof(T) <= record.size());
  T value;
  std::memcpy(&value, &record[offset], sizeof value);
  return value;
}

void decode_launch(Session& session, std::span<const std::byte> bytes, Unfinished& record) {
  const auto launch = field<LaunchRecord>(bytes);
  record.program = session.program(launch.program);
  record.kernel = launch.kernel;
  require(record.program && record.kernel < record.program->kernels.size());
  const KernelLayout& kernel = record.program->kernels[record.kernel];
  for (std::size_t index = 0; index < kernel.slots.size(); ++index) {
    const Parameter& parameter = kernel.signature.parameters[index];
    if (parameter.kind != Parameter::Kind::pointer && parameter.kind != Parameter::Kind::value_or_pointer)
      continue;
    if (const auto place = field<Place>(bytes, kernel.slots[index]); place.region)
      record.touches.push_back({place, true, !parameter.read_only});
  }
}

void decode(Session& session, std::span<const std::byte> bytes, Unfinished& record) {
  const RecordKind kind = field<RecordHeader>(bytes).kind;
  if (kind == RecordKind::launch) decode_launch(session, bytes, record);
  if (kind == RecordKind::zero) record.touches = {{field<ZeroRecord>(bytes).place, false, true}};
  if (kind == RecordKind::copy)
    record.touches = {{field<CopyRecord>(bytes).from, true, false},
                      {field<CopyRecord>(bytes).to, false, true}};
  if (kind != RecordKind::after) return;
  const auto wait = field<AfterRecord>(bytes);
  record.awaited = {session.lane(wait.queue), wait.sequence};
  require(record.awaited.lane && wait.sequence <= record.awaited.lane->last_sequence());
}

// With the finished waits that the ring still holds.
Remains read_ring(Session& session, Lane& lane) {
  const RingWriter& ring = lane.writer();
  const std::uint64_t finished = ring.header().finished;
  const std::uint64_t started = ring.header().started;
  Remains remains{&lane, ring.oldest()};
  require(remains.passed.sequence <= finished && finished <= started && started <= lane.last_sequence());

  RingReader reader(ring.layout(), remains.passed.position);
  reader.look();
  std::vector<std::byte> copy(max_record_bytes);
  bool starts_job = true;
  std::size_t job_start = 0;
  for (std::uint64_t sequence = remains.passed.sequence + 1; sequence <= lane.last_sequence(); ++sequence) {
    Unfinished record{.sequence = sequence, .begin = reader.position(), .has_started = sequence <= started};
    const std::span<const std::byte> bytes = reader.read(copy.data());
    const auto header = field<RecordHeader>(bytes);
    record.end = reader.position();
    record.is_explicit = std::exchange(starts_job, header.ends_job) && header.ends_job;
    if (sequence <= finished) remains.passed = {sequence, record.end};
    if (sequence <= finished && header.kind != RecordKind::after) continue;
    decode(session, bytes, record);
    remains.records.push_back(std::move(record));
    for (; header.ends_job && job_start < remains.records.size(); ++job_start)
      remains.records[job_start].job_end = sequence;
  }
  return remains;
}

// A worker may have told of a job's end, and not yet of those in other queues that it waited for. Returns
// whether this has shown any to have finished.
bool infer_ends(std::vector<Remains>& all) {
  bool has_found_any = false;
  for (const Remains& remains : all) {
    for (const Unfinished& record : remains.records) {
      if (record.sequence > remains.passed.sequence) break;
      if (!record.is_wait()) continue;
      Remains& other = *std::ranges::find(all, record.awaited.lane, &Remains::lane);
      if (record.awaited.sequence <= other.passed.sequence) continue;
      other.passed = {record.awaited.sequence,
                      std::ranges::find(other.records, record.awaited.sequence, &Unfinished::sequence)->end};
      has_found_any = true;
    }
  }
  return has_found_any;
}

}  // namespace

std::vector<Remains> remains_of(Session& session) {
  std::vector<Remains> all;
  for (const auto& lane : session.lanes()) all.push_back(read_ring(session, *lane));
  while (infer_ends(all)) {
  }
  for (Remains& remains : all)
    std::erase_if(remains.records,
                  [&](const Unfinished& each) { return each.sequence <= remains.passed.sequence; });
  return all;
}

void blank_out(const Lane& lane, const Unfinished& record) {
  AfterRecord nothing{.queue = lane.id()};
  nothing.header.size = std::uint32_t(record.end - record.begin);
  nothing.header.ends_job = record.sequence == record.job_end;
  std::memcpy(lane.writer().layout().at(record.begin), &nothing, sizeof nothing);
}

}  // namespace lull::detail
