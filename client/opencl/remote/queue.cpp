#include "client/opencl/remote/queue.hpp"

#include "client/opencl/remote/dispatch.hpp"
#include "client/opencl/remote/program_state.hpp"
#include "client/opencl/remote/storage.hpp"
#include "client/opencl/remote/transfer.hpp"

namespace lull::remote {

Queue::Queue(const Device& device, const QueueOptions& options)
    : stream_(std::make_unique<Stream>(device, options)) {}

Queue::~Queue() = default;

void Queue::after(const Job& job) {
  const Stream::Turn turn = stream_->take_turn();
  stream_->after(job);
}

Job Queue::mark() {
  const Stream::Turn turn = stream_->take_turn();
  return stream_->mark(0);
}

Job Queue::launch(const Program& program, std::size_t kernel, const Range& range,
                  std::span<const Argument> arguments) {
  const Dispatch dispatch(program, kernel, range, arguments);
  const Stream::Turn turn = stream_->take_turn();
  return stream_->submit(dispatch.header(), {.may_have_printed = program.state().may_print});
}

Job Queue::copy(const Location& from, const Location& to, const Triple& extent) {
  const Triple bytes = in_bytes(extent, is_image(from.memory) ? from.memory : to.memory);
  if (Layout(bytes).bytes() == 0) return mark();
  const Stream::Turn turn = stream_->take_turn();
  return submit_copy(*stream_, CopyEnd::at(from, bytes), CopyEnd::at(to, bytes), extent,
                     Route::within_device);
}

Job Queue::fill(const Location& to, const Triple& extent, std::span<const std::byte> pattern) {
  const CopyEnd end = CopyEnd::at(to, in_bytes(extent, to.memory));
  if (end.layout.bytes() == 0) return mark();
  FillRecord record{
      .pattern_bytes = std::uint32_t(pattern.size()), .to = {end.place, to.origin}, .extent = extent};
  std::copy_n(pattern.begin(), std::min(pattern.size(), record.pattern.size()), record.pattern.begin());
  record.header.key = JobKey::of_transfer(UINT8_MAX, end.layout.bytes());
  const Stream::Turn turn = stream_->take_turn();
  return stream_->submit(record.header);
}

Job Queue::read(const Location& from, const HostLocation& to, const Triple& extent, bool blocking) {
  return Transfer(*stream_, from, to, extent, false).run(blocking);
}

Job Queue::write(const HostLocation& from, const Location& to, const Triple& extent, bool blocking) {
  return Transfer(*stream_, to, from, extent, true).run(blocking);
}

bool Queue::would_block(const Location& on_device, const HostLocation& on_host, const Triple& extent,
                        bool is_write) const {
  return Transfer(*stream_, on_device, on_host, extent, is_write).would_block();
}

cl_int Queue::take_failure() { return stream_->take_failure(); }

}  // namespace lull::remote
