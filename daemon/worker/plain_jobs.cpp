#include "daemon/worker/plain_jobs.hpp"

#include <algorithm>

#include "proto/fail.hpp"
#include "proto/framing.hpp"
#include "proto/limits.hpp"
#include "proto/messages.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

constexpr std::size_t most_programs = 8;
constexpr std::uint32_t host_region = 1;
constexpr std::uint32_t device_region = 2;
constexpr std::uint64_t array_alignment = 4096;

Extent extent_of(const google::protobuf::RepeatedField<std::uint64_t>& sizes, std::string_view field) {
  if (sizes.size() == 1) return {sizes[0]};
  if (sizes.size() == 2) return {sizes[0], sizes[1]};
  if (sizes.size() == 3) return {sizes[0], sizes[1], sizes[2]};
  fail(ErrorCode::invalid_argument, "`{}` takes 1 to 3 sizes, not {}", field, sizes.size());
}

Shape shape_of(const wire::Submit& job) {
  if (job.over().empty() == job.grid().empty())
    fail(ErrorCode::invalid_argument, "give either `over` or `grid`");
  if (job.over().empty())
    return grid(extent_of(job.grid(), "grid"), extent_of(job.block(), "block"))
        .with_shared(job.shared_bytes());
  const Shape shape = over(extent_of(job.over(), "over")).with_shared(job.shared_bytes());
  return job.block().empty() ? shape : shape.in_blocks_of(extent_of(job.block(), "block"));
}

}  // namespace

wire::Result PlainJobs::run(const wire::Submit& job) {
  const KernelLayout& kernel = kernel_for(job);
  LaunchBuilder launch(kernel, shape_of(job), job.arguments_size());
  const std::vector<Array> arrays = set_arguments(job, kernel, launch);

  reserve(arrays.empty() ? 0 : arrays.back().offset + arrays.back().bytes);
  for (const Array& array : arrays) {
    std::byte* place = host_memory_->data() + array.offset;
    if (array.content) std::memcpy(place, array.content->data(), array.bytes);
    if (!array.content && traits().uses_host_memory) std::memset(place, 0, array.bytes);
  }
  submit_and_wait(launch, arrays);

  wire::Result result;
  *result.mutable_device() = tenancy_.workshop().device().description();
  for (const Array& array : arrays) {
    if (!array.is_output) continue;
    wire::Result::Output& output = *result.add_outputs();
    output.set_argument(array.index);
    output.set_data(string_with_room(array.bytes));
    output.mutable_data()->append(reinterpret_cast<char*>(host_memory_->data()) + array.offset, array.bytes);
  }
  return result;
}

const KernelLayout& PlainJobs::kernel_for(const wire::Submit& job) {
  const LoadedProgram& program = loaded(tenancy_.workshop().compile(from_wire(job.source())));
  std::vector<const Signature*> signatures;
  for (const Signature& signature : program.binary->kernels) signatures.push_back(&signature);
  return program.kernels[find_kernel(signatures, job.kernel())].layout;
}

const LoadedProgram& PlainJobs::loaded(const std::shared_ptr<const Binary>& binary) {
  auto found = std::ranges::find(programs_, binary, &LoadedProgram::binary);
  if (found == programs_.end()) {
    const bool is_full = programs_.size() == most_programs;
    auto program = tenancy_.load(
        is_full ? std::uint32_t(programs_.back()->kernels.front().layout.program) : programs_.size() + 1,
        binary);
    if (is_full) programs_.pop_back();
    found = programs_.insert(programs_.end(), std::move(program));
  }
  std::rotate(programs_.begin(), found, found + 1);
  return *programs_.front();
}

std::vector<PlainJobs::Array> PlainJobs::set_arguments(const wire::Submit& job, const KernelLayout& kernel,
                                                       LaunchBuilder& launch) {
  std::vector<Array> arrays;
  std::uint64_t offset = 0;
  std::uint64_t output_bytes = 0;
  for (int index = 0; index < job.arguments_size(); ++index) {
    const wire::Argument& argument = job.arguments(index);
    const auto set_number = [&](auto number) { launch.set_value(index, type_of<decltype(number)>, &number); };
    const auto set_array = [&](const std::string* content, std::uint64_t bytes) {
      launch.set_array(index, type_of<std::byte>, 0, bytes);
      const bool is_output = !kernel.signature.parameters[index].read_only;
      if (is_output) output_bytes += bytes;
      if (bytes > max_frame_bytes || output_bytes > max_frame_bytes - array_alignment * job.arguments_size())
        launch.refuse(index, "arrays are limited to what a frame holds, " + format_bytes(max_frame_bytes));
      arrays.push_back({std::size_t(index), content, offset, bytes, is_output});
      offset += (bytes + array_alignment - 1) / array_alignment * array_alignment;
    };
    switch (argument.value_case()) {
      case wire::Argument::kInteger:
        set_number(argument.integer());
        break;
      case wire::Argument::kUnsignedInteger:
        set_number(argument.unsigned_integer());
        break;
      case wire::Argument::kReal:
        set_number(argument.real());
        break;
      case wire::Argument::kPacked:
        launch.set_value(index, Type::bytes(argument.packed().size()), argument.packed().data());
        break;
      case wire::Argument::kArray:
        set_array(&argument.array(), argument.array().size());
        break;
      case wire::Argument::kZeroedArray:
        set_array(nullptr, argument.zeroed_array());
        break;
      case wire::Argument::kLocal:
        launch.set_local(index, argument.local());
        break;
      case wire::Argument::VALUE_NOT_SET:
        launch.refuse(index, "it has no value");
    }
  }
  return arrays;
}

void PlainJobs::reserve(std::uint64_t bytes) {
  if (!has_queue_) tenancy_.open_queue({.id = QueueId(1)}, duplicate(ring_.descriptor()));
  has_queue_ = true;
  if (host_memory_ && host_memory_->size() >= bytes) return;
  const Settings& settings = tenancy_.workshop().settings();
  const std::uint64_t limit = std::min({settings.most_pinned_bytes, traits().largest_region,
                                        traits().uses_host_memory ? UINT64_MAX : settings.most_device_bytes});
  if (bytes > limit)
    fail(ErrorCode::out_of_memory, "out of memory: the arrays take {}, and there is room for {}",
         format_bytes(bytes), format_bytes(limit));
  host_memory_.reset();
  auto memory =
      SharedMemory::create("lull-plain", std::clamp<std::uint64_t>(bytes + bytes / 8, 64 << 10, limit));
  tenancy_.pin(host_region, duplicate(memory.descriptor()));
  if (!traits().uses_host_memory) tenancy_.allocate(device_region, memory.size());
  host_memory_ = std::move(memory);
}

void PlainJobs::submit_and_wait(LaunchBuilder& launch, const std::vector<Array>& arrays) {
  const bool is_in_place = traits().uses_host_memory;
  const auto on_host = [](const Array& array) {
    return Place(RegionId(host_region), array.offset, array.bytes);
  };
  const auto on_device = [](const Array& array) {
    return Place(RegionId(device_region), array.offset, array.bytes);
  };
  // The ring is empty, and holds the copies for more parameters than a kernel can have.
  for (const Array& array : arrays) {
    launch.place_array(array.index, is_in_place ? on_host(array) : on_device(array));
    if (is_in_place) continue;
    array.content ? ring_.append(copy_record(on_host(array), on_device(array), Route::upload).header)
                  : ring_.append(zero_record(on_device(array)).header);
  }
  ring_.append(launch.header());
  for (const Array& array : arrays)
    if (!is_in_place && array.is_output)
      ring_.append(copy_record(on_device(array), on_host(array), Route::download).header);
  ring_.publish();

  for (;;) {
    const std::uint32_t wakeups = ring_.header().wakeups;
    if (is_abandoned_) fail(ErrorCode::device_lost, "the connection has closed");
    if (ring_.header().finished >= ring_.last_sequence()) break;
    ring_.block(ring_.last_sequence(), wakeups, never);
  }
  const std::scoped_lock lock(refusal_mutex_);
  if (refusal_) throw *std::exchange(refusal_, std::nullopt);
}

void PlainJobs::refuse(const Error& error) {
  const std::scoped_lock lock(refusal_mutex_);
  refusal_ = error;
}

void PlainJobs::abandon() {
  is_abandoned_ = true;
  futex_bump(ring_.header().wakeups);
}

}  // namespace lull::daemon
