#include "client/src/access.hpp"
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
