#include "daemon/worker/inspection.hpp"

namespace lull::daemon {

wire::Inspection inspect(const Device& device, const LoadedProgram& program, std::size_t index) {
  if (index >= program.kernels.size()) fail(ErrorCode::invalid_argument, "the program has no such kernel");
  const Kernel& kernel = *program.kernels[index].kernel;
  wire::Inspection inspection;
  inspection.set_suggested_block(suggested_threads(kernel.limits, taste_of(kernel, device.traits())));
  inspection.set_why_not_tuned(program.binary->block_tie(index));
  kernel.measure(*program.binary, inspection);
  try {
    device.compiler().fuse(*program.binary, *kernel.signature, 1, Fusions::usual_table);
  } catch (const Error& refusal) {
    if (refusal.code() != ErrorCode::invalid_argument) throw;
    inspection.set_why_not_fused(refusal.what());
  }
  return inspection;
}

}  // namespace lull::daemon
