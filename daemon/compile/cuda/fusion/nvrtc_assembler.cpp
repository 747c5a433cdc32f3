#include "daemon/compile/cuda/fusion/nvrtc_assembler.hpp"

#include "daemon/compile/cuda/nvrtc.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

// NVRTC takes no PTX, but copies inline assembly into its own. So this closes the function that it stands in,
// and opens another for the compiler's closing brace. The options yield the module's header again.
std::string as_inline_assembly(const std::string& ptx) {
  return "extern \"C\" __global__ void lull_before() { asm volatile(R\"lull_ptx(ret; }\n" + ptx +
         ".func lull_after() {)lull_ptx\"); }\n";
}

}  // namespace

Assembler nvrtc_assembler(std::vector<std::string> options) {
  // Macros have done their work, and could only damage the wrapper.
  std::erase_if(options, [](const std::string& option) { return option.starts_with("-D"); });
  return [options = std::move(options)](const std::string& /*header*/, const std::string& rest) {
    const Snapshot source{.language = Language::cuda,
                          .name = "the fused kernel",
                          .path = "fused.cu",
                          .files = {{as_inline_assembly(rest)}}};
    return NvrtcRun(source, {.options = options}).cubin();
  };
}

}  // namespace lull::daemon::cuda::fusion
