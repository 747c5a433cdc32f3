#include "daemon/worker/tenancy.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <future>

#include "proto/fail.hpp"
#include "proto/limits.hpp"

namespace lull::daemon {
namespace {

template <class Id>
Id checked(std::uint32_t id, std::uint32_t most, std::string_view kind) {
  if (id < 1 || id > most)
    fail(ErrorCode::invalid_argument, "a client's {} are numbered from 1 to {}", kind, most);
  return Id(id);
}

ProgramId program_id(std::uint32_t id) { return checked<ProgramId>(id, max_programs, "programs"); }
RegionId region_id(std::uint32_t id) { return checked<RegionId>(id, max_regions, "regions"); }

}  // namespace

Tenancy::Tenancy(Workshop& workshop, Engine& engine, std::shared_ptr<Tenant> tenant, Receipt departure)
    : workshop_(workshop), engine_(engine), tenant_(std::move(tenant)), departure_(std::move(departure)) {
  engine_.post([&engine, tenant = tenant_] { engine.admit(tenant); });
}

template <class Id, class Resource>
void Tenancy::replace(Table<Id, std::shared_ptr<Resource>> Tenant::*table, Id id,
                      std::shared_ptr<Resource> resource, Receipt receipt) {
  engine_.post([tenant = tenant_, table, id, resource = std::move(resource), receipt = std::move(receipt)] {
    if (tenant->has_left) return;
    const std::shared_ptr<Resource> former = ((*tenant).*table).exchange(id, resource);
    if (!former) return;
    former->receipt = std::make_shared<std::pair<Receipt, Receipt>>(former->receipt, receipt);
    for (Lane* lane : tenant->lanes) lane->keep_alive(former);
  });
}

std::shared_ptr<const LoadedProgram> Tenancy::load(std::uint32_t id, std::shared_ptr<const Binary> binary) {
  auto program = workshop_.load(program_id(id), std::move(binary), departure_);
  replace(&Tenant::programs, program_id(id), program, {});
  return program;
}

Deed Tenancy::allocate(std::uint32_t id, std::uint64_t bytes) {
  Deed deed;
  ledger_.enter(region_id(id), Ledger::Kind::device, bytes, [&] {
    auto region = workshop_.allocate(bytes, {}, departure_);
    deed = region->memory->deed();
    replace(&Tenant::regions, region_id(id), std::move(region), {});
  });
  return deed;
}

void Tenancy::inherit(std::uint32_t id, std::uint64_t bytes, const Deed& deed) {
  ledger_.enter(region_id(id), Ledger::Kind::device, bytes, [&] {
    replace(&Tenant::regions, region_id(id), workshop_.allocate(bytes, deed, departure_), {});
  });
}

void Tenancy::pin(std::uint32_t id, Descriptor memfd) {
  struct stat file {};
  ::fstat(memfd.get(), &file);
  ledger_.enter(region_id(id), Ledger::Kind::pinned, file.st_size, [&] {
    replace(&Tenant::regions, region_id(id), workshop_.pin(std::move(memfd), departure_), {});
  });
}

void Tenancy::open_queue(const LaneOptions& options, Descriptor ring, bool more_follow) {
  checked<QueueId>(std::uint32_t(options.id), max_queues, "queues");
  auto resources =
      workshop_.open_queue(std::move(ring), options.priority, tenant_->is_urgent, tenant_->parts, departure_);
  engine_.post([&engine = engine_, tenant = tenant_, resources = std::move(resources), options, more_follow] {
    if (tenant->has_left) return;
    if (tenant->queues.find(options.id))
      return tenant->expel(Error(ErrorCode::protocol, "a queue was opened twice"));
    auto lane = std::make_shared<Lane>(engine.facilities(), *tenant, resources, options);
    tenant->lanes.push_back(lane.get());
    tenant->queues.exchange(options.id, std::move(lane));
    tenant->is_moving_in = more_follow;
  });
}

void Tenancy::cancel(QueueId queue, std::uint64_t sequence, Receipt receipt) {
  engine_.post([tenant = tenant_, queue, sequence, receipt = std::move(receipt)] {
    if (Lane* lane = tenant->queues.find(queue)) lane->cancel(sequence);
  });
}

void Tenancy::cancel_all() {
  engine_.post([tenant = tenant_] {
    for (Lane* lane : tenant->lanes) lane->cancel_all();
  });
}

template <class Id, class Resource>
std::shared_ptr<Resource> Tenancy::find(Table<Id, std::shared_ptr<Resource>> Tenant::*table, Id id) {
  const auto found = std::make_shared<std::promise<std::shared_ptr<Resource>>>();
  auto future = found->get_future();
  engine_.post([tenant = tenant_, table, id, found] { found->set_value(((*tenant).*table).share(id)); });
  if (auto resource = future.get()) return resource;
  fail(ErrorCode::invalid_argument, "the request names an unknown program or region");
}

std::shared_ptr<LoadedProgram> Tenancy::program(std::uint32_t id) {
  return find(&Tenant::programs, program_id(id));
}

std::shared_ptr<Region> Tenancy::region(std::uint32_t id) { return find(&Tenant::regions, region_id(id)); }

void Tenancy::add(std::uint32_t id, std::unique_ptr<Program> program) {
  replace(&Tenant::programs, program_id(id), workshop_.adopt(std::move(program), departure_), {});
}

void Tenancy::add(std::uint32_t id, std::unique_ptr<Memory> image, std::shared_ptr<Region> buffer) {
  ledger_.enter(region_id(id), Ledger::Kind::device, buffer ? 0 : image->image_bytes, [&] {
    replace(&Tenant::regions, region_id(id), workshop_.adopt(std::move(image), std::move(buffer), departure_),
            {});
  });
}

void Tenancy::print_to(Descriptor memfd) {
  // A write to anything else could block a thread of the driver.
  if (::fcntl(memfd.get(), F_GET_SEALS) < 0)
    fail(ErrorCode::invalid_argument, "kernels print only to a memfd");
  engine_.post([tenant = tenant_, file = std::make_shared<Descriptor>(std::move(memfd))] {
    tenant->output = std::move(*file);
  });
}

void Tenancy::unload(std::uint32_t id, Receipt receipt) {
  replace<ProgramId, LoadedProgram>(&Tenant::programs, program_id(id), nullptr, std::move(receipt));
}

void Tenancy::release(std::uint32_t id, Receipt receipt) {
  ledger_.strike(region_id(id));
  replace<RegionId, Region>(&Tenant::regions, region_id(id), nullptr, std::move(receipt));
}

void Tenancy::leave() {
  engine_.post([tenant = tenant_] { tenant->has_left = true; });
}

}  // namespace lull::daemon
