// Fused and plain launches of every kernel in the corpus, on a GPU.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "tests/fusion/corpus/corpus.hpp"
#include "tests/support/on_device.hpp"

namespace lull::test {
namespace {

using namespace std::chrono_literals;
using Bytes = std::vector<std::byte>;

constexpr std::size_t job_count = 2500;
constexpr std::size_t array_alignment = 32;

// One parameter's arguments for all jobs, end to end.
class Column {
 public:
  Column(const Client& gpu, const Parameter& parameter, const corpus::Input& input, std::mt19937& random)
      : type_(parameter.type), is_sometimes_null_(input.is_sometimes_null) {
    const bool is_array = input.array_bytes > 0;
    stride_ =
        is_array ? (input.array_bytes + array_alignment - 1) / array_alignment * array_alignment : type_.size;
    first_bytes_.resize(job_count * stride_);
    input.fill(first_bytes_, random);
    if (!is_array) return;
    if (parameter.kind != Parameter::Kind::pointer || type_.size == 0) type_ = type_of<unsigned>;
    buffer_ = gpu.buffer(type_, first_bytes_.size() / type_.size);
    for (std::size_t job = 0; job < job_count; ++job)
      slices_.push_back(buffer_.slice(job * stride_ / type_.size, stride_ / type_.size));
  }

  Argument argument(std::size_t job) const {
    if (slices_.empty()) return {Argument::Kind::value, type_, &first_bytes_[job * stride_], stride_};
    return is_sometimes_null_ && job % 3 == 0 ? Argument(nullptr) : Argument(slices_[job]);
  }

  void reset() const {
    if (!slices_.empty()) buffer_.write_bytes(first_bytes_);
  }

  Bytes read() const {
    Bytes bytes = first_bytes_;
    if (!slices_.empty()) buffer_.read_bytes(bytes);
    return bytes;
  }

 private:
  Type type_;
  bool is_sometimes_null_;
  std::size_t stride_ = 0;
  Bytes first_bytes_;
  Memory buffer_;
  std::vector<Memory> slices_;
};

Kernel kernel_of(const Client& gpu, const corpus::Case& each) {
  const Program program =
      gpu.compile(each.whole_source(), {.language = each.language(), .options = each.all_options()});
  return program.kernels().size() == 1 ? program.kernel() : program.kernel("k");
}

class Jobs {
 public:
  Jobs(const Client& gpu, const corpus::Case& each) : kernel_(kernel_of(gpu, each)), shape_(each.shape) {
    std::mt19937 random(1);
    for (std::size_t index = 0; index < each.inputs.size(); ++index)
      columns_.emplace_back(gpu, kernel_.signature().parameters.at(index), each.inputs[index], random);
  }

  // What each parameter holds afterwards.
  std::vector<Bytes> run(const Queue& queue, bool one_by_one) const {
    reset();
    std::vector<Argument> arguments;
    for (std::size_t job = 0; job < job_count; ++job) {
      arguments.clear();
      for (const Column& column : columns_) arguments.push_back(column.argument(job));
      queue.enqueue(kernel_, shape_, arguments);
      if (one_by_one) queue.wait();
    }
    queue.wait();
    return read();
  }

  std::vector<Bytes> read() const {
    std::vector<Bytes> contents(columns_.size());
    std::ranges::transform(columns_, contents.begin(), &Column::read);
    return contents;
  }

  void reset() const {
    for (const Column& column : columns_) column.reset();
  }

 private:
  Kernel kernel_;
  Shape shape_;
  std::vector<Column> columns_;
};

// Empty if there is none.
std::string first_difference(const std::vector<Bytes>& left, const std::vector<Bytes>& right) {
  for (std::size_t index = 0; index < left.size(); ++index) {
    if (left[index] == right[index]) continue;
    const std::size_t at = std::ranges::mismatch(left[index], right[index]).in1 - left[index].begin();
    const std::size_t stride = left[index].size() / job_count;
    return fmt::format("job {}, parameter {}, byte {}", at / stride, index, at % stride);
  }
  return "";
}

std::uint64_t fused_jobs() { return daemon_status().totals.fused_jobs; }

class Fusion : public OnDevice {
 protected:
  void compare(const corpus::Case& each) const {
    const Jobs jobs(gpu(), each);
    jobs.reset();
    const std::vector<Bytes> untouched = jobs.read();
    const std::uint64_t fused_before = fused_jobs();
    const std::vector<Bytes> plain = jobs.run(gpu().queue(), true);
    ASSERT_EQ(fused_jobs(), fused_before);
    ASSERT_TRUE(each.inputs.empty() || plain != untouched) << "the kernel writes nothing";

    // The fused kernel is compiled in the background, once jobs have piled up.
    const bool should_fuse = each.refusal.empty();
    const auto deadline = std::chrono::steady_clock::now() + (should_fuse ? 10s : 200ms);
    const Queue unordered = gpu().queue({.unordered = true});
    do {
      ASSERT_EQ(first_difference(jobs.run(unordered, false), plain), "");
    } while (fused_jobs() < fused_before + job_count && std::chrono::steady_clock::now() < deadline);
    EXPECT_EQ(fused_jobs() > fused_before, should_fuse);
  }
};
INSTANTIATE_TEST_SUITE_P(, Fusion, testing::Values(Target::cuda), target_name);

TEST_P(Fusion, NeverChangesAResult) {
  for (const corpus::Case& each : corpus::all_cases()) {
    SCOPED_TRACE(each.name);
    EXPECT_NO_THROW(compare(each));
  }
}

}  // namespace
}  // namespace lull::test
