#pragma once

#include "daemon/worker/ledger.hpp"
#include "daemon/worker/workshop.hpp"

namespace lull::daemon {

// Adds to and takes from one client's resources, for threads other than the engine's. When a call returns,
// the client's later records see its effect.
class Tenancy {
 public:
  // `departure` is held until all that the client had is freed.
  Tenancy(Workshop& workshop, Engine& engine, std::shared_ptr<Tenant> tenant, Receipt departure);

  Workshop& workshop() const { return workshop_; }
  // Only the engine may look into it.
  const std::shared_ptr<Tenant>& tenant() const { return tenant_; }
  Doorbell& doorbell() const { return engine_.facilities().doorbell; }

  // These block.
  std::shared_ptr<const LoadedProgram> load(std::uint32_t id, std::shared_ptr<const Binary> binary);
  // Returns the deed to new memory.
  Deed allocate(std::uint32_t id, std::uint64_t bytes);
  void inherit(std::uint32_t id, std::uint64_t bytes, const Deed& deed);
  void pin(std::uint32_t id, Descriptor memfd);
  void open_queue(const LaneOptions& options, Descriptor ring, bool more_follow = false);
  // These two throw if the client has none with that id.
  std::shared_ptr<LoadedProgram> program(std::uint32_t id);
  std::shared_ptr<Region> region(std::uint32_t id);

  // For what the forwarder made. An image may lie in `buffer`.
  void add(std::uint32_t id, std::unique_ptr<Program> program);
  void add(std::uint32_t id, std::unique_ptr<Memory> image, std::shared_ptr<Region> buffer);
  void print_to(Descriptor memfd);

  // These take effect when the records that have been read so far have finished, and then drop `receipt`.
  void unload(std::uint32_t id, Receipt receipt = {});
  void release(std::uint32_t id, Receipt receipt = {});

  // Drops `receipt` once the engine has taken note.
  void cancel(QueueId queue, std::uint64_t sequence, Receipt receipt);
  void cancel_all();

  void leave();

 private:
  template <class Id, class Resource>
  void replace(Table<Id, std::shared_ptr<Resource>> Tenant::*table, Id id, std::shared_ptr<Resource> resource,
               Receipt receipt);
  template <class Id, class Resource>
  std::shared_ptr<Resource> find(Table<Id, std::shared_ptr<Resource>> Tenant::*table, Id id);

  Workshop& workshop_;
  Engine& engine_;
  std::shared_ptr<Tenant> tenant_;
  Receipt departure_;
  Ledger ledger_{workshop_.settings()};
};

}  // namespace lull::daemon
