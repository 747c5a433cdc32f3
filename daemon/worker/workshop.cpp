#include "daemon/worker/workshop.hpp"

#include <spdlog/spdlog.h>
#include <sys/mman.h>

#include <future>

#include "daemon/compile/stored_binary.hpp"
#include "daemon/device/forwarder.hpp"
#include "daemon/worker/guarded_pages.hpp"
#include "proto/fail.hpp"
#include "proto/lull.pb.h"
#include "proto/text.hpp"

namespace lull::daemon {

Workshop::Workshop(Device& device, Engine& engine, const Settings& settings,
                   std::function<void(const Error&)> on_stuck)
    : device_(device),
      engine_(engine),
      settings_(settings),
      compiler_(device.compiler(), settings.compile_timeout, std::move(on_stuck)),
      cache_(compiler_,
             settings.cache_folder.empty() ? default_cache_folder().native() : settings.cache_folder,
             {.disk_bytes = settings.cache_bytes}) {}

template <class Resource>
std::shared_ptr<Resource> Workshop::own(Resource resource, bool may_stall) {
  const bool stalls = may_stall && device_.traits().has_stalling_calls;
  return {new Resource(std::move(resource)), [this, stalls](Resource* unused) {
            stalls ? destroy_when_drained(unused) : allocators_.post([unused] { delete unused; });
          }};
}

template <class Resource>
void Workshop::destroy_when_drained(Resource* unused) {
  engine_.when_drained([this, unused] {
    if constexpr (std::is_same_v<Resource, Region>)
      if (unused->memory->shed()) return destroy_when_drained(unused);
    delete unused;
  });
}

// Jobs of a group share launches only if their programs come from one Binary.
std::shared_ptr<const Binary> Workshop::restore(std::string_view bytes) {
  const std::scoped_lock lock(restored_mutex_);
  std::erase_if(restored_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const Binary>& known = restored_[Hash().add(bytes)];
  if (auto binary = known.lock()) return binary;
  std::optional<Binary> parsed = binary_from(bytes);
  if (!parsed) fail(ErrorCode::invalid_argument, "the compiled program is damaged");
  auto binary = std::make_shared<const Binary>(std::move(*parsed));
  known = binary;
  return binary;
}

std::shared_ptr<LoadedProgram> Workshop::load(ProgramId id, std::shared_ptr<const Binary> binary,
                                              Receipt receipt) {
  const auto loading =
      std::make_shared<std::packaged_task<std::unique_ptr<Program>()>>([&] { return device_.load(*binary); });
  auto loaded = loading->get_future();
  if (device_.traits().has_stalling_calls) {
    engine_.when_drained([loading] { (*loading)(); });
  } else {
    (*loading)();
  }
  auto program = own(LoadedProgram{std::move(receipt), binary, loaded.get(), fusions_of(binary)}, true);
  for (std::size_t index = 0; index < binary->kernels.size(); ++index) {
    Kernel& kernel = program->program->kernel(index);
    program->kernels.push_back({KernelLayout(id, index, *kernel.signature, kernel.limits), &kernel});
    if (binary->block_tie(index).empty() && !kernel.limits.required_block[0])
      program->kernels.back().tuner = std::make_unique<Tuner>(kernel, device_.traits());
  }
  return program;
}

std::shared_ptr<Fusions> Workshop::fusions_of(const std::shared_ptr<const Binary>& binary) {
  if (!device_.traits().fuses) return nullptr;
  const std::scoped_lock lock(fusions_mutex_);
  std::erase_if(fusions_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Fusions> fusions = fusions_[binary.get()].lock();
  if (fusions) return fusions;
  fusions = std::make_shared<Fusions>(
      [this, binary](const std::weak_ptr<Fusions>& owner, Fusions::Variant variant) {
        compilers_.post([this, binary, owner, variant] { build_fusion(binary, owner, variant); });
      });
  fusions_[binary.get()] = fusions;
  return fusions;
}

void Workshop::build_fusion(const std::shared_ptr<const Binary>& binary, const std::weak_ptr<Fusions>& owner,
                            Fusions::Variant variant) {
  const auto tell_why_not = [binary, variant](const std::exception& reason) {
    spdlog::info("{} is launched plainly: {}", printable(variant.signature->name), printable(reason.what()));
  };
  const auto fuse = [&compiler = device_.compiler(), binary, variant] {
    return compiler.fuse(*binary, *variant.signature, variant.grid_z, variant.table_bytes);
  };
  try {
    engine_.when_drained(
        [this, owner, variant, tell_why_not,
         kernel = compiler_.in_time("the fused form of " + printable(variant.signature->name), fuse)] {
          try {
            if (const auto fusions = owner.lock()) fusions->add(variant, device_.load_fusion(kernel));
          } catch (const Error& error) {
            tell_why_not(error);
          }
        });
  } catch (const std::exception& error) {
    tell_why_not(error);
  }
}

std::shared_ptr<Region> Workshop::allocate(std::uint64_t bytes, const Deed& deed, Receipt receipt) {
  if (bytes > device_.traits().largest_region)
    fail(ErrorCode::out_of_memory, "out of device memory: {} wanted, and {} has room for {} in one piece",
         format_bytes(bytes), device_.description().name(), format_bytes(device_.traits().largest_region));
  auto memory = deed.descriptor ? device_.inherit(deed, bytes) : device_.allocate(bytes);
  return own(Region{std::move(receipt), nullptr, std::move(memory)}, false);
}

std::shared_ptr<Region> Workshop::pin(Descriptor memfd, Receipt receipt) {
  SharedMemory memory = SharedMemory::adopt(std::move(memfd), 1);
  const std::uint64_t limit = device_.traits().largest_region;
  if (memory.size() > limit)
    fail(ErrorCode::out_of_memory, "out of memory: {} wanted, and {} can use {} of host memory in one piece",
         format_bytes(memory.size()), device_.description().name(), format_bytes(limit));
  if (device_.traits().uses_host_memory) {
    auto guarded = std::make_unique<GuardedPages>(memory);
    const std::span pages = guarded->pages();
    return own(
        Region{nullptr, own(std::pair(std::move(receipt), std::move(guarded)), false), device_.pin(pages)},
        true);
  }
  // Faulting the pages in here is quicker than the driver's way, and holds none of its locks.
  ::madvise(memory.data(), memory.size(), MADV_POPULATE_WRITE);
  const std::span pages(memory.data(), memory.size());
  // Giving pages back takes longer than unpinning them, and need not hold up the engine.
  auto mapping = own(std::pair(std::move(receipt), std::move(memory)), false);
  return own(Region{nullptr, std::move(mapping), device_.pin(pages)}, true);
}

std::shared_ptr<QueueResources> Workshop::open_queue(Descriptor ring, std::uint32_t priority, bool is_urgent,
                                                     Parts parts, Receipt receipt) {
  SharedMemory memory = SharedMemory::adopt(std::move(ring), sizeof(RingLayout));
  auto& word = memory.as<RingLayout>().header.finished;
  auto stream = parts.count ? device_.create_stream_on(parts, word)
                : priority  ? forwarder().create_stream(word, priority)
                : is_urgent ? device_.create_urgent_stream(word)
                            : device_.create_stream(word);
  return own(QueueResources{std::move(receipt), std::move(memory), std::move(stream)}, true);
}

std::shared_ptr<LoadedProgram> Workshop::adopt(std::unique_ptr<Program> program, Receipt receipt) {
  return own(LoadedProgram{std::move(receipt), nullptr, std::move(program)}, true);
}

std::shared_ptr<Region> Workshop::adopt(std::unique_ptr<Memory> image, std::shared_ptr<Region> buffer,
                                        Receipt receipt) {
  return own(Region{std::move(receipt), std::move(buffer), std::move(image)}, false);
}

}  // namespace lull::daemon
