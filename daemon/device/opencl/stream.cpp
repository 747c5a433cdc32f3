#include "daemon/device/opencl/stream.hpp"

#include <algorithm>

#include "daemon/device/opencl/memory.hpp"
#include "daemon/device/opencl/program.hpp"

namespace lull::daemon::opencl {
namespace {

using SharedEvent = std::shared_ptr<std::remove_pointer_t<cl_event>>;

class Event final : public Fence {
 public:
  Event(SharedEvent last, SharedEvent timed) : last_(std::move(last)), timed_(std::move(timed)) {}

  cl_event handle() const { return last_.get(); }

  bool is_reached() override { return has_ended(handle()); }
  void wait() override { wait_until_ended(handle()); }

  std::optional<Duration> timed() override {
    if (!timed_) return std::nullopt;
    const auto moment = [&](cl_profiling_info which) {
      return info<cl_ulong>(driver().clGetEventProfilingInfo, timed_.get(), which);
    };
    return Duration(moment(CL_PROFILING_COMMAND_END) - moment(CL_PROFILING_COMMAND_START));
  }

 private:
  SharedEvent last_;
  SharedEvent timed_;
};

bool is_same(const Range& one, const Range& other) {
  return overlap(one, other) && one.offset == other.offset && one.size == other.size;
}

class Queue final : public Stream {
 public:
  explicit Queue(const Context& context) : context_(context), queue_(context.new_queue()) {}

  std::unique_ptr<Stream> sibling() override { return std::make_unique<Queue>(context_); }

  void launch(const Launch& launch) override {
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

  void zero(const Range& range) override {
    last_ = Owned<cl_event>(enqueue_zero(queue_.get(), range));
    end_command();
  }

  void wait_for(Fence& fence) override {
    cl_event awaited = static_cast<Event&>(fence).handle();
    cl_event barrier = nullptr;
    check(driver().clEnqueueBarrierWithWaitList(queue_.get(), 1, &awaited, &barrier), "order two queues");
    last_ = Owned<cl_event>(barrier);
  }

  void start_timer() override { is_timing_ = true; }

  std::shared_ptr<Fence> fence(bool /*interrupting*/) override {
    if (!last_) enqueue("mark a batch", driver().clEnqueueMarkerWithWaitList);
    check(driver().clFlush(queue_.get()), "flush a queue");
    is_timing_ = false;
    return std::make_shared<Event>(last_, std::move(timed_));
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

  void end_command() {
    if (is_timing_) timed_ = last_;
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
  Owned<cl_command_queue> queue_;
  SharedEvent last_;
  SharedEvent timed_;
  bool is_timing_ = false;
  std::vector<Detour> detours_;
  std::size_t detours_in_use_ = 0;
};

}  // namespace

std::unique_ptr<Stream> make_stream(const Context& context) { return std::make_unique<Queue>(context); }

}  // namespace lull::daemon::opencl
