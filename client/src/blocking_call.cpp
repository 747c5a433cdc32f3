// Calling a kernel, with any kind of memory, and waiting for it.
#include <list>

#include "client/src/arguments.hpp"
#include "client/src/transfer.hpp"

namespace lull {
namespace detail {
namespace {

// Up to this, a single copy each way is as quick as copying in pieces.
constexpr std::uint64_t most_bundled_bytes = 1 << 20;

// Stand-ins, in lull's own memory, for the ordinary arrays of one call.
class StandIns {
 public:
  StandIns(const std::shared_ptr<Core>& core, Session& session, std::span<const Argument> arguments,
           Few<std::size_t> indices)
      : arguments_(arguments) {
    // Arrays that overlap here must do so for the kernel too.
    std::ranges::sort(indices, {}, [&](std::size_t index) { return begin_of(index); });
    for (const std::size_t index : indices) {
      const std::byte* end = begin_of(index) + arguments[index].bytes;
      if (runs_.empty() || begin_of(index) >= runs_.back().end) {
        runs_.push_back({begin_of(index), end});
      } else {
        runs_.back().end = std::max(runs_.back().end, end);
      }
    }

    std::uint64_t bundled_bytes = 0;
    for (Run& run : runs_) {
      const std::uint64_t bytes = run.end - run.begin;
      if (bytes > most_bundled_bytes) {
        run.stand_in = {&allocations_.emplace_back(core, &session, bytes), 0, bytes};
      } else {
        run.stand_in = {nullptr, bundled_bytes, bytes};
        bundled_bytes = round_up(run.stand_in.end(), block_alignment);
      }
    }
    Allocation* bundle = bundled_bytes ? &allocations_.emplace_back(core, nullptr, bundled_bytes) : nullptr;
    for (Run& run : runs_) {
      if (!run.stand_in.allocation) run.stand_in.allocation = bundle;
      write_span(run.stand_in, run.begin);
    }
  }

  Span of(std::size_t index) const {
    const Run& run =
        *std::ranges::find_if(runs_, [&](const Run& each) { return begin_of(index) < each.end; });
    return run.stand_in.part(begin_of(index) - run.begin, arguments_[index].bytes);
  }

  void copy_back(std::size_t index) const { read_span(of(index), const_cast<std::byte*>(begin_of(index))); }

 private:
  struct Run {
    const std::byte* begin;
    const std::byte* end;
    Span stand_in;
  };

  const std::byte* begin_of(std::size_t index) const {
    return static_cast<const std::byte*>(arguments_[index].data);
  }

  std::span<const Argument> arguments_;
  Few<Run> runs_;
  std::list<Allocation> allocations_;
};

}  // namespace
}  // namespace detail

void Kernel::run(const Shape& shape, std::span<const Argument> arguments) const {
  using namespace detail;
  LaunchBuilder launch(loaded_->layout, shape, arguments.size());
  Few<ArrayArgument> arrays;
  Few<std::size_t> ordinary;
  set_arguments(*loaded_, arguments, launch, arrays, &ordinary);

  Session& session = loaded_->session;
  QueueState queue(session.core().shared_from_this(), {}, false);
  const auto may_write = [&](std::size_t index) { return !signature().parameters[index].read_only; };
  const StandIns stand_ins(queue.core(), session, arguments, ordinary);
  for (const std::size_t index : ordinary) {
    const Span span = stand_ins.of(index);
    // Among overlapping arrays, one may be misaligned.
    launch.set_array(index, arguments[index].type, span.offset, span.bytes);
    arrays.emplace_back(index, span, may_write(index));
  }

  wait_for(*queue.launch(*loaded_, arguments, launch, {arrays.data(), arrays.size()}, true));
  queue.return_lanes();
  for (const std::size_t index : ordinary)
    if (may_write(index) && arguments[index].writable) stand_ins.copy_back(index);
}

}  // namespace lull
