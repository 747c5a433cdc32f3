#include "daemon/supervisor/skimmed_request.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "proto/fail.hpp"
#include "proto/framing.hpp"

namespace lull::daemon {
namespace {

using Format = google::protobuf::internal::WireFormatLite;

// Returns the other fields, and gives `on_taken` the content of each one that has this number.
template <class OnTaken>
std::string take_out(std::string_view message, int number, OnTaken on_taken) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(message.data()),
                                               int(message.size()));
  std::string others;
  for (std::size_t start = 0; start < message.size(); start = input.CurrentPosition()) {
    const std::uint32_t tag = input.ReadTag();
    const bool is_taken = tag == Format::MakeTag(number, Format::WIRETYPE_LENGTH_DELIMITED);
    int size = 0;
    if (!is_taken && Format::SkipField(&input, tag)) {
      others += message.substr(start, input.CurrentPosition() - start);
    } else if (is_taken && input.ReadVarintSizeAsInt(&size) && input.Skip(size)) {
      on_taken(message.substr(input.CurrentPosition() - size, size));
    } else {
      fail(ErrorCode::protocol, "malformed frame: it does not hold a lull.wire.Request");
    }
  }
  return others;
}

}  // namespace

SkimmedRequest::SkimmedRequest(std::string whole_frame) : frame(std::move(whole_frame)) {
  std::optional<std::string> job;
  const auto add_to_job = [&](std::string_view part) {
    if (!job) job.emplace();
    *job += take_out(part, wire::Submit::kArgumentsFieldNumber, [](std::string_view) {});
  };
  decode_body(take_out(body_of(frame), wire::Request::kSubmitFieldNumber, add_to_job), request);
  if (!job) return;
  if (request.body_case() != wire::Request::BODY_NOT_SET)
    fail(ErrorCode::protocol, "malformed frame: it holds a job and another request");
  decode_body(*job, *request.mutable_submit());
}

}  // namespace lull::daemon
