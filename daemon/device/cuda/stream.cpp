#include "daemon/device/cuda/stream.hpp"

#include "daemon/device/cuda/fused_function.hpp"

namespace lull::daemon::cuda {
namespace {

class Event final : public Fence {
 public:
  Event(Owned<CUevent> timer_start, Owned<CUevent> event)
      : timer_start_(std::move(timer_start)), event_(std::move(event)) {}

  CUevent handle() const { return event_.get(); }

  bool is_reached() override {
    const CUresult status = current().cuEventQuery(handle());
    if (status != CUDA_ERROR_NOT_READY) check(status, "query an event");
    return status == CUDA_SUCCESS;
  }

  void wait() override { check(current().cuEventSynchronize(handle()), "wait for an event"); }

  std::optional<Duration> timed() override {
    float milliseconds = 0;
    if (!timer_start_ || current().elapsed_time(&milliseconds, timer_start_.get(), handle()))
      return std::nullopt;
    return Duration(std::int64_t(double(milliseconds) * 1e6));
  }

 private:
  Owned<CUevent> timer_start_;
  Owned<CUevent> event_;
};

class CudaStream final : public Stream {
 public:
  CudaStream(std::atomic<std::uint64_t>* completion_word, CUfunction idle_kernel, Chains& chains,
             bool is_urgent, std::shared_ptr<GreenContext> share)
      : idle_kernel_(idle_kernel), chains_(chains), is_urgent_(is_urgent), share_(std::move(share)) {
    if (completion_word) completion_word_.emplace(completion_word, sizeof *completion_word);
  }

  std::unique_ptr<Stream> sibling() override {
    return std::make_unique<CudaStream>(nullptr, idle_kernel_, chains_, is_urgent_, share_);
  }

  void launch(const Launch& launch) override { launch_kernel(parameters_.of(launch), stream_.get()); }

  void launch_fused(Fusion& fusion, std::span<const Launch* const> jobs) override {
    static_cast<FusedFunction&>(fusion).launch(jobs, stream_.get());
  }

  void launch_chain(std::span<const Launch> jobs) override {
    // A graph's kernels run where the graph was made, whatever the stream.
    if (share_) fail(ErrorCode::invalid_argument, "a graph would leave the client's units");
    chains_.launch(jobs, stream_.get());
  }

  void copy(const Range& from, const Range& to) override {
    for (std::uint64_t done = 0; done < from.size;) {
      const auto rest = [&](const Range& range) {
        return Range{range.memory, range.offset + done, range.size - done};
      };
      const std::uint64_t bytes = std::min(bytes_in_one_piece(rest(from)), bytes_in_one_piece(rest(to)));
      check(current().cuMemcpyAsync(address_of(rest(to)), address_of(rest(from)), bytes, stream_.get()),
            "copy memory");
      done += bytes;
    }
  }

  void zero(const Range& range) override {
    check(current().cuMemsetD8Async(address_of(range), 0, range.size, stream_.get()), "zero memory");
  }

  void wait_for(Fence& fence) override {
    check(current().cuStreamWaitEvent(stream_.get(), static_cast<Event&>(fence).handle(), 0),
          "order two queues");
  }

  void start_timer() override { timer_start_ = record_event(stream_.get(), CU_EVENT_DEFAULT); }

  std::shared_ptr<Fence> fence(bool interrupting) override {
    const unsigned flags =
        (interrupting ? CU_EVENT_BLOCKING_SYNC : 0) | (timer_start_ ? 0 : CU_EVENT_DISABLE_TIMING);
    return std::make_shared<Event>(std::move(timer_start_), record_event(stream_.get(), flags));
  }

  void publish(std::uint64_t sequence) override {
    check(current().cuStreamWriteValue64(stream_.get(), completion_word_->address(), sequence, 0),
          "mark a batch");
  }

  void publish_for(std::span<const Mark> marks) override {
    writes_.assign(marks.size(), {});
    for (std::size_t index = 0; index < marks.size(); ++index) {
      auto& write = writes_[index].writeValue;
      write.operation = CU_STREAM_MEM_OP_WRITE_VALUE_64;
      write.address = static_cast<CudaStream*>(marks[index].stream)->completion_word_->address();
      write.value64 = marks[index].sequence;
    }
    check(current().cuStreamBatchMemOp(stream_.get(), writes_.size(), writes_.data(), 0), "mark a batch");
  }

  void warm_up() override {
    launch_kernel(launch_parameters(idle_kernel_, grid(1, 1), nullptr), stream_.get());
  }

 private:
  std::optional<Registration> completion_word_;
  CUfunction idle_kernel_;
  Chains& chains_;
  const bool is_urgent_;
  const std::shared_ptr<GreenContext> share_;  // null for the whole card
  Owned<CUstream> stream_ = share_ ? share_->new_stream() : new_stream(is_urgent_);
  Owned<CUevent> timer_start_;
  Parameters parameters_;
  std::vector<CUstreamBatchMemOpParams> writes_;
};

}  // namespace

std::unique_ptr<Stream> make_stream(std::atomic<std::uint64_t>& completion_word, CUfunction idle_kernel,
                                    Chains& chains, bool is_urgent, std::shared_ptr<GreenContext> share) {
  return std::make_unique<CudaStream>(&completion_word, idle_kernel, chains, is_urgent, std::move(share));
}

}  // namespace lull::daemon::cuda
