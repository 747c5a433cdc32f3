#include "client/src/access.hpp"
#include "proto/dividing_block.hpp"
#include "proto/messages.hpp"

namespace lull {
namespace detail {

LoadedProgram::LoadedProgram(std::shared_ptr<Core> owner, const Source& source)
    : core(std::move(owner)), session(core->session_for(source.language)) {
  Lock lock(core->mutex());
  core->let_go();
  const std::uint32_t id = session.program_ids().take();
  lock.unlock();

  wire::Request request;
  request.mutable_load()->set_program(id);
  *request.mutable_load()->mutable_source() = to_wire(source);
  try {
    const wire::Reply reply = session.link().call(std::move(request));
    log = reply.loaded().log();
    for (const wire::Loaded::Kernel& kernel : reply.loaded().kernels())
      kernels.push_back({{ProgramId(id), kernels.size(), lull::from_wire(kernel.signature()),
                          lull::from_wire(kernel.limits())},
                         session});
    std::vector<KernelLayout> layouts;
    for (const LoadedKernel& kernel : kernels) layouts.push_back(kernel.layout);
    const Lock adding(core->mutex());
    session.add_program(ProgramId(id), std::move(layouts), reply.loaded().keeps_state());
  } catch (const Error&) {
    lock.lock();
    session.program_ids().give_back(id);
    throw;
  }
  unloading = session.unloading(id);
}

LoadedProgram::~LoadedProgram() {
  if (core->is_inherited()) return;
  const Lock lock(core->mutex());
  session.hold(std::exchange(unloading, nullptr));
}

}  // namespace detail

const Signature& Kernel::signature() const { return loaded_->layout.signature; }

const DeviceInfo& Kernel::device() const { return loaded_->session.device(); }

Inspection Kernel::inspect() const {
  loaded_->session.core().throw_if_inherited();
  wire::Request request;
  request.mutable_inspect()->set_program(std::uint32_t(loaded_->layout.program));
  request.mutable_inspect()->set_kernel(loaded_->layout.index);
  const wire::Inspection found = loaded_->session.link().call(std::move(request)).inspection();
  Inspection inspection{.suggested_block = found.suggested_block(),
                        .why_not_fused = found.why_not_fused(),
                        .why_not_tuned = found.why_not_tuned()};
  if (found.has_registers()) inspection.registers = found.registers();
  if (found.has_spill_bytes()) inspection.spill_bytes = found.spill_bytes();
  if (found.has_private_bytes()) inspection.private_bytes = found.private_bytes();
  if (found.has_shared_bytes()) inspection.shared_bytes = found.shared_bytes();
  if (found.has_occupancy()) inspection.occupancy = found.occupancy();
  return inspection;
}

std::string Kernel::warning_for(const Shape& shape) const {
  return warning_of_tiny_blocks(shape, loaded_->layout.limits);
}

Kernel Program::kernel(std::string_view name) const {
  std::vector<const Signature*> signatures;
  signatures.reserve(loaded_->kernels.size());
  for (const detail::LoadedKernel& each : loaded_->kernels) signatures.push_back(&each.layout.signature);
  return detail::Access::kernel(loaded_, find_kernel(signatures, name));
}

Kernel Program::kernel() const { return kernel(""); }

std::vector<Kernel> Program::kernels() const {
  std::vector<Kernel> all;
  all.reserve(loaded_->kernels.size());
  while (all.size() < loaded_->kernels.size()) all.push_back(detail::Access::kernel(loaded_, all.size()));
  return all;
}

const std::string& Program::log() const { return loaded_->log; }

}  // namespace lull
