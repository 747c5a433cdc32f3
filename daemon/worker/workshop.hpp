#pragma once

#include "daemon/compile/hash.hpp"
#include "daemon/compile/program_cache.hpp"
#include "daemon/compile/timed_compiler.hpp"
#include "daemon/settings/settings.hpp"
#include "daemon/worker/engine.hpp"

namespace lull::daemon {

// Makes and destroys the device's resources, away from the engine's thread and without stalling its jobs.
// Any thread but the engine's may call it; the calls block.
class Workshop {
 public:
  // `on_stuck` is told when a compile has been given up, and is to end the worker.
  Workshop(Device& device, Engine& engine, const Settings& settings,
           std::function<void(const Error&)> on_stuck);

  const Settings& settings() const { return settings_; }
  const Device& device() const { return device_; }
  const TimedCompiler& compiler() const { return compiler_; }
  Forwarder& forwarder() { return device_.forwarder(); }

  // Where slow requests run. Long compiles must not keep an allocation waiting.
  ThreadPool& compilers() { return compilers_; }
  ThreadPool& allocators() { return allocators_; }

  std::shared_ptr<const Binary> compile(const Source& source) { return cache_.get(source); }
  // What an earlier worker compiled.
  std::shared_ptr<const Binary> restore(std::string_view bytes);

  // Dropping these is safe on any thread.
  std::shared_ptr<LoadedProgram> load(ProgramId id, std::shared_ptr<const Binary> binary, Receipt receipt);
  // New memory, unless `deed` has a descriptor.
  std::shared_ptr<Region> allocate(std::uint64_t bytes, const Deed& deed, Receipt receipt);
  std::shared_ptr<Region> pin(Descriptor memfd, Receipt receipt);
  std::shared_ptr<QueueResources> open_queue(Descriptor ring, std::uint32_t priority, bool is_urgent,
                                             Parts parts, Receipt receipt);
  // These take over what the forwarder made.
  std::shared_ptr<LoadedProgram> adopt(std::unique_ptr<Program> program, Receipt receipt);
  std::shared_ptr<Region> adopt(std::unique_ptr<Memory> image, std::shared_ptr<Region> buffer,
                                Receipt receipt);

 private:
  template <class Resource>
  std::shared_ptr<Resource> own(Resource resource, bool may_stall);
  template <class Resource>
  void destroy_when_drained(Resource* unused);
  std::shared_ptr<Fusions> fusions_of(const std::shared_ptr<const Binary>& binary);
  void build_fusion(const std::shared_ptr<const Binary>& binary, const std::weak_ptr<Fusions>& owner,
                    Fusions::Variant variant);

  Device& device_;
  Engine& engine_;
  const Settings& settings_;
  TimedCompiler compiler_;
  ProgramCache cache_;
  std::mutex restored_mutex_;
  std::map<Hash, std::weak_ptr<const Binary>> restored_;
  std::mutex fusions_mutex_;
  std::map<const Binary*, std::weak_ptr<Fusions>> fusions_;
  ThreadPool compilers_{4};
  ThreadPool allocators_{2};
};

}  // namespace lull::daemon
