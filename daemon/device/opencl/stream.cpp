#include "daemon/device/opencl/stream.hpp"

#include <algorithm>
#include <utility>

#include "daemon/device/opencl/completion_word.hpp"
#include "daemon/device/opencl/forwarding/commands.hpp"
#include "daemon/device/opencl/memory.hpp"
#include "daemon/device/opencl/program.hpp"

namespace lull::daemon::opencl {
namespace {

using SharedEvent = std::shared_ptr<std::remove_pointer_t<cl_event>>;

// A command that is timed, and when its enqueuing began and ended.
struct Timed {
  SharedEvent event;
  TimePoint before;
  TimePoint after;
};

class Event final : public Fence {
 public:
  Event(SharedEvent last, Timed timed, DeviceClock& clock)
      : last_(std::move(last)), timed_(std::move(timed)), clock_(clock) {}

  cl_event handle() const { return last_.get(); }

  bool is_reached() override { return has_ended(handle()); }
  void wait() override { wait_until_ended(handle()); }

  void when_reached(std::function<void()> task) override {
    using Task = std::function<void()>;
    const auto run = [](cl_event, cl_int status, void* data) {
      const std::unique_ptr<Task> kept(static_cast<Task*>(data));
      if (status == CL_COMPLETE) (*kept)();
    };
    check(driver().clSetEventCallback(handle(), CL_COMPLETE, run, new Task(std::move(task))),
          "follow an event");
  }

  std::optional<Duration> timed() override {
    if (!has_stamps()) return std::nullopt;
    return stamp(CL_PROFILING_COMMAND_END) - stamp(CL_PROFILING_COMMAND_START);
  }

  std::optional<TimePoint> started() override {
    if (!has_stamps()) return std::nullopt;
    clock_.learn(stamp(CL_PROFILING_COMMAND_QUEUED), timed_.before, timed_.after);
    return clock_.on_host(stamp(CL_PROFILING_COMMAND_START));
  }

 private:
  bool has_stamps() {
    if (has_stamps_ || !timed_.event) return has_stamps_;
    // NVIDIA's driver may report a later copy first, and waiting for this would spin.
    if (!has_ended(timed_.event.get())) return false;
    cl_ulong end = 0;
    return has_stamps_ = driver().clGetEventProfilingInfo(timed_.event.get(), CL_PROFILING_COMMAND_END,
                                                          sizeof end, &end, nullptr) == CL_SUCCESS;
  }

  Duration stamp(cl_profiling_info which) const {
    return Duration(info<cl_ulong>(driver().clGetEventProfilingInfo, timed_.event.get(), which));
  }

  SharedEvent last_;
  Timed timed_;
  DeviceClock& clock_;
  bool has_stamps_ = false;
};

bool is_same(const Range& one, const Range& other) {
  return overlap(one, other) && one.offset == other.offset && one.size == other.size;
}

class Queue final : public Stream {
 public:
  Queue(const Context& context, cl_uint priority, std::atomic<std::uint64_t>* completion_word = nullptr)
      : context_(context),
        priority_(priority),
        queue_(context.new_queue(priority)),
        forwarded_(context, queue_.get()) {
    if (completion_word) word_.emplace(context, *completion_word);
  }

  std::unique_ptr<Stream> sibling() override { return std::make_unique<Queue>(context_, priority_); }

  void launch(const Launch& launch) override {
    if (launch.offset) return end_command(forwarded().launch(launch));
    cl_kernel kernel = static_cast<Function*>(launch.kernel)->handle.get();
    detours_in_use_ = 0;
    for (cl_uint index = 0; index < launch.arguments.size(); ++index) set_argument(kernel, launch, index);

    const Shape& shape = launch.shape;
    const std::array<std::size_t, 3> items{shape.items[0], shape.items[1], shape.items[2]};
    const std::array<std::size_t, 3> block{shape.block[0], shape.block[1], shape.block[2]};
    enqueue("launch the kernel", driver().clEnqueueNDRangeKernel, kernel, shape.dimensions, nullptr,
            items.data(), block[0] ? block.data() : nullptr);
    end_command();

    for (const Detour& detour : std::span(detours_).first(detours_in_use_))
      if (detour.is_written)
        enqueue("copy a slice", driver().clEnqueueCopyBuffer, detour.buffer.get(),
                buffer_of(detour.slice).handle(), 0, detour.slice.offset, detour.slice.size);
  }

  void copy(const Range& from, const Range& to) override {
    const Buffer& source = buffer_of(from);
    const Buffer& target = buffer_of(to);
    if (source.pinned()) {
      enqueue("upload", driver().clEnqueueWriteBuffer, target.handle(), CL_FALSE, to.offset, to.size,
              source.pinned() + from.offset);
    } else if (target.pinned()) {
      enqueue("download", driver().clEnqueueReadBuffer, source.handle(), CL_FALSE, from.offset, to.size,
              target.pinned() + to.offset);
    } else {
      enqueue("copy memory", driver().clEnqueueCopyBuffer, source.handle(), target.handle(), from.offset,
              to.offset, to.size);
    }
    end_command();
  }

  void zero(const Range& range) override { end_command(Owned<cl_event>(enqueue_zero(queue_.get(), range))); }

  void copy_box(const Range& from, const Range& to, const BoxRecord& box) override {
    end_command(forwarded().copy(from, to, box));
  }

  void fill(const Range& to, const FillRecord& fill) override { end_command(forwarded().fill(to, fill)); }

  void wait_for(Fence& fence) override {
    // The barrier's event may end a batch, so it is made to stand for the earlier commands too.
    const std::array awaited{static_cast<Event&>(fence).handle(), last_event()};
    cl_event barrier = nullptr;
    check(driver().clEnqueueBarrierWithWaitList(queue_.get(), awaited.size(), awaited.data(), &barrier),
          "order two queues");
    last_ = Owned<cl_event>(barrier);
  }

  void publish(std::uint64_t sequence) override {
    word_->write(queue_.get(), sequence);
    check(driver().clFlush(queue_.get()), "flush a queue");
  }

  void start_timer() override {
    is_timing_ = true;
    timed_.before = Clock::now();
  }

  std::shared_ptr<Fence> fence(bool /*interrupting*/) override {
    last_event();
    check(driver().clFlush(queue_.get()), "flush a queue");
    is_timing_ = false;
    return std::make_shared<Event>(last_, std::exchange(timed_, {}), context_.clock);
  }

 private:
  // OpenCL cannot point a kernel at an unaligned offset, so such a slice is copied out and back.
  struct Detour {
    Owned<cl_mem> buffer;
    std::uint64_t capacity = 0;
    Range slice;
    bool is_written = false;
  };

  template <class Enqueue, class... Arguments>
  void enqueue(std::string_view action, Enqueue function, Arguments... arguments) {
    cl_event event = nullptr;
    check(function(queue_.get(), arguments..., 0, nullptr, &event), action);
    last_ = Owned<cl_event>(event);
  }

  ForwardedCommands& forwarded() {
    // An event costs NVIDIA's driver nearly as much as a launch, so there a batch ends with a marker.
    forwarded_.want_events(is_timing_ || !context_.waits_by_spinning);
    return forwarded_;
  }

  cl_event last_event() {
    if (!last_) enqueue("mark a batch", driver().clEnqueueMarkerWithWaitList);
    return last_.get();
  }

  void end_command() {
    if (is_timing_) timed_ = {last_, timed_.before, Clock::now()};
  }

  void end_command(Owned<cl_event> event) {
    last_ = std::move(event);
    end_command();
  }

  void set_argument(cl_kernel kernel, const Launch& launch, cl_uint index) {
    const Parameter& parameter = launch.kernel->signature->parameters[index];
    const auto& [value, range] = launch.arguments[index];
    cl_mem buffer = nullptr;
    if (range.memory && range.size)
      buffer = range.offset % context_.sub_buffer_alignment ? detour_for(launch, index)
                                                            : buffer_of(range).view(range.offset, range.size);
    const auto set = [&](std::size_t size, const void* data) {
      check(driver().clSetKernelArg(kernel, index, size, data), "pass an argument");
    };
    if (parameter.kind == Parameter::Kind::local) return set(range.size, nullptr);
    if (parameter.kind == Parameter::Kind::value) return set(parameter.type.size, value);
    set(sizeof(cl_mem), &buffer);
  }

  cl_mem detour_for(const Launch& launch, std::size_t index) {
    const std::vector<Parameter>& parameters = launch.kernel->signature->parameters;
    const Range& slice = launch.arguments[index].range;
    for (std::size_t other = 0; other < parameters.size(); ++other) {
      const Range& neighbour = launch.arguments[other].range;
      if (overlap(slice, neighbour) && !is_same(slice, neighbour) &&
          !(parameters[index].read_only && parameters[other].read_only))
        fail(ErrorCode::invalid_argument,
             "'{}' and '{}' overlap and one is written, which OpenCL allows only for slices that start at a "
             "multiple of {} bytes",
             parameters[index].name, parameters[other].name, context_.sub_buffer_alignment);
    }

    const auto in_use = std::span(detours_).first(detours_in_use_);
    const std::size_t position =
        std::ranges::find_if(in_use, [&](const Detour& each) { return is_same(each.slice, slice); }) -
        in_use.begin();
    if (position == detours_.size()) detours_.emplace_back();
    Detour& detour = detours_[position];
    if (position == detours_in_use_) {
      if (detour.capacity < slice.size)
        detour = {.buffer = new_buffer(context_, slice.size), .capacity = slice.size};
      detour.slice = slice;
      detour.is_written = false;
      enqueue("copy a slice", driver().clEnqueueCopyBuffer, buffer_of(slice).handle(), detour.buffer.get(),
              slice.offset, 0, slice.size);
      ++detours_in_use_;
    }
    detour.is_written |= !parameters[index].read_only;
    return detour.buffer.get();
  }

  const Context& context_;
  const cl_uint priority_;
  Owned<cl_command_queue> queue_;
  ForwardedCommands forwarded_;
  std::optional<CompletionWord> word_;
  SharedEvent last_;
  Timed timed_;
  bool is_timing_ = false;
  std::vector<Detour> detours_;
  std::size_t detours_in_use_ = 0;
};

}  // namespace

std::unique_ptr<Stream> make_stream(const Context& context, std::atomic<std::uint64_t>& completion_word,
                                    cl_uint priority) {
  return std::make_unique<Queue>(context, priority, context.waits_by_spinning ? &completion_word : nullptr);
}

}  // namespace lull::daemon::opencl
