#include "client/opencl/entry.hpp"

#include <cstdio>
#include <cstdlib>

#include "client/opencl/kernel.hpp"
#include "client/opencl/queue.hpp"
#include "client/opencl/sampler.hpp"

namespace lull::icd {
namespace {

const Context* context_of(Handle* handle) {
  if (!handle || handle->dispatch != &dispatch_table || handle->is_inherited()) return nullptr;
  switch (handle->kind) {
    case Kind::context:
      return &checked<Context>(handle);
    case Kind::queue:
      return &checked<Queue>(handle).context();
    case Kind::memory:
      return &checked<Memory>(handle).context();
    case Kind::sampler:
      return &checked<Sampler>(handle).context();
    case Kind::program:
      return &checked<Program>(handle).context();
    case Kind::kernel:
      return &checked<Kernel>(handle).context();
    case Kind::event:
      return &checked<Event>(handle).context();
    default:
      return nullptr;
  }
}

bool is_debugging() {
  const char* value = std::getenv("LULL_DEBUG");
  return value && *value;
}

}  // namespace

cl_int report_failure(const char* call, Handle* subject) noexcept {
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  try {
    const Refusal refusal = current_refusal();
    code = refusal.code();
    const std::string line = fmt::format("{}: {}: {}", call, name_of_error(code), refusal.what());
    if (is_debugging()) std::fprintf(stderr, "lull: %s\n", line.c_str());
    if (const Context* context = context_of(subject)) context->tell(line);
  } catch (...) {
    // There is no memory for the reason, or the program's callback has thrown. The code still counts.
  }
  return code;
}

}  // namespace lull::icd
