// The first byte says what kind of device it is, and the rest is in the ring.
#include <cstring>

#include "daemon/worker/commands.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

using namespace daemon;
using Kind = Parameter::Kind;

constexpr RegionId host{1};
constexpr RegionId device{2};
constexpr RegionId image{3};

struct OneKernel : Program {
  Kernel& kernel(std::size_t) override { return only; }
  Kernel* forwarded_kernel(std::size_t index) override { return index ? nullptr : &only; }

  Kernel only;
};

std::unique_ptr<const Tenant> furnished_tenant() {
  auto tenant = std::make_unique<Tenant>();
  for (const RegionId id : {host, device, image}) {
    auto memory = std::make_unique<Memory>(id == image ? 0 : 4096, id == host);
    memory->pixel_bytes = id == image ? 4 : 0;
    tenant->regions.exchange(id, std::make_shared<Region>(Region{.memory = std::move(memory)}));
  }
  auto program = std::make_unique<OneKernel>();
  Kernel& kernel = program->only;
  kernel.takes = {ArgumentKind::value, ArgumentKind::buffer, ArgumentKind::local, ArgumentKind::image,
                  ArgumentKind::sampler};
  const Signature signature{"k",
                            "k",
                            {{.type = type_of<int>},
                             {.kind = Kind::pointer},
                             {.kind = Kind::local},
                             {.kind = Kind::value_or_pointer, .type = type_of<long>}}};
  const auto loaded = std::make_shared<LoadedProgram>(LoadedProgram{.program = std::move(program)});
  for (const bool exact_items : {false, true}) {
    const LaunchLimits limits{exact_items, 1024, {1024, 1024, 64}, {1U << 31, 65535, 65535},
                              {},          256,  1 << 16};
    loaded->kernels.push_back({KernelLayout(ProgramId(1), exact_items, signature, limits), &kernel});
  }
  const Signature repeatable{"r", "r", {signature.parameters[0], signature.parameters[1]}};
  loaded->kernels.push_back(
      {KernelLayout(ProgramId(1), 2, repeatable, loaded->kernels[0].layout.limits), &kernel});
  tenant->programs.exchange(ProgramId(1), loaded);
  return tenant;
}

void check(const Range& range) {
  require(
      !range.memory || (range.size <= range.memory->size && range.offset <= range.memory->size - range.size),
      "a range lies in its region");
}

void check(const Command& command, const Launch& launch) {
  check(command.from);
  check(command.to);
  if (command.kind != RecordKind::launch) return;
  require(launch.kernel && launch.shape.dimensions - 1 < 3, "a launch has a kernel and a shape");
  for (const LaunchArgument& argument :
       std::span(launch.arguments.data(), launch.arguments.size() * (launch.repeats + 1))) {
    check(argument.range);
    require(!argument.value || argument.range.size <= max_record_bytes, "a value lies in its record");
  }
}

void decode(std::string_view input) {
  static const auto ring = std::make_unique<RingLayout>();
  static const auto tenant = furnished_tenant();
  static DeviceTraits traits;
  static Commands commands(*tenant, traits);
  if (input.empty() || input.size() > max_record_bytes) return;
  traits.uses_host_memory = input[0] & 1;
  input.copy(reinterpret_cast<char*>(ring->at(0)), input.size(), 1);
  ring->header.written = input.size() - 1;

  RingReader reader(*ring);
  reader.look();
  while (reader.unread_bytes()) {
    commands.refill(reader, true);
    if (commands.pending().back().is_independent) commands.repeat_last(reader, 100);
    for (; !commands.empty(); commands.pop(1)) check(commands.pending()[0], commands.launches()[0]);
  }
}

template <class Record, class... Slots>
std::string with_slots(Record record, const Slots&... slots) {
  record.header.size = (sizeof record + ... + sizeof slots);
  return "\1" + (bytes_of(record) + ... + bytes_of(slots));
}

Inputs seeds() {
  const Place near(host, 0, 64);
  const Place far(device, 64, 64);
  const Place picture(image, 0, 0);
  const std::uint64_t eight = 8;
  const LaunchRecord launch{{.kind = RecordKind::launch}, ProgramId(1), 0, over(100)};
  const LaunchRecord exact{{.kind = RecordKind::launch}, ProgramId(1), 1, grid({2, 2}, {8, 8})};
  const std::string repeated = with_slots(
      LaunchRecord{{.kind = RecordKind::launch, .independent = 1}, ProgramId(1), 2, over(1)}, eight, far);
  return {
      repeated + repeated.substr(1) + repeated.substr(1),
      with_slots(launch, eight, far, eight, Place()),
      with_slots(exact, eight, near, eight, far),
      with_slots(DispatchRecord{.program = ProgramId(1)}, eight, eight, far, eight, picture, SamplerSlot()),
      with_slots(copy_record(near, far, Route::upload)) + bytes_of(zero_record(far)),
      with_slots(BoxRecord{.from = {near, {}, 8, 16}, .to = {far, {}, 8, 16}, .extent = {4, 2, 2}}),
      with_slots(BoxRecord{.from = {picture}, .to = {far}, .extent = {4, 2, 2}}),
      with_slots(FillRecord{.pattern_bytes = 4, .to = {far}})};
}

const Target target("ring_records", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
