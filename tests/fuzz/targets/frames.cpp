// The input is all that a client sends.
#include "daemon/supervisor/skimmed_request.hpp"
#include "proto/framing.hpp"
#include "proto/limits.hpp"
#include "proto/messages.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

void check(const std::string& frame) {
  const daemon::SkimmedRequest skimmed(frame);
  wire::Request whole;
  decode_body(body_of(frame), whole);
  require(whole.id() == skimmed.request.id() && whole.body_case() == skimmed.request.body_case(),
          "the supervisor and the worker see the same request");
  require(
      whole.submit().source().SerializeAsString() == skimmed.request.submit().source().SerializeAsString(),
      "the supervisor and the worker see the same source");
  if (whole.has_submit()) from_wire(whole.submit().source());
}

// A sanitizer takes long to map the room for one.
bool announces_a_large_frame(std::string_view input) {
  std::uint32_t length = 0;
  for (std::size_t at = 0; at + sizeof length <= input.size(); at += sizeof length + length) {
    input.copy(reinterpret_cast<char*>(&length), sizeof length, at);
    if (length > 1 << 20) return length <= max_frame_bytes;
  }
  return false;
}

void decode(std::string_view input) {
  if (announces_a_large_frame(input)) return;
  auto [ours, theirs] = socket_pair();
  FrameReader reader;
  // In pieces, as a socket may deliver it.
  for (const std::size_t piece = 1 + input.size() / 3;; input.remove_prefix(std::min(piece, input.size()))) {
    if (input.empty()) theirs = {};
    send_bytes(theirs.get(), input.substr(0, piece), -1, false);
    std::string frame;
    Descriptor passed;
    FrameReader::Outcome outcome{};
    while ((outcome = reader.read(ours.get(), false, frame, passed)) == FrameReader::Outcome::frame)
      check(frame);
    if (outcome == FrameReader::Outcome::closed) return;
  }
}

Inputs seeds() {
  wire::Request hello;
  hello.mutable_hello()->add_driver_variables("POCL_DEVICES=basic");
  wire::Request job;
  job.set_id(7);
  job.mutable_submit()->mutable_source()->set_text("kernel void k(int a, global int* b) {}");
  job.mutable_submit()->add_over(4);
  job.mutable_submit()->add_arguments()->set_integer(-1);
  job.mutable_submit()->add_arguments()->set_array("12345678");
  return {encode_frame(hello), encode_frame(job), encode_frame(hello) + encode_frame(job)};
}

const Target target("frames", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
