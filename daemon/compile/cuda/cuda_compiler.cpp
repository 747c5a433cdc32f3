#include "daemon/compile/cuda/cuda_compiler.hpp"

#include <algorithm>
#include <sstream>

#include "daemon/compile/build_failure.hpp"
#include "daemon/compile/cuda/block_ties.hpp"
#include "daemon/compile/cuda/cubin.hpp"
#include "daemon/compile/cuda/definitions.hpp"
#include "daemon/compile/cuda/fusion/nvrtc_assembler.hpp"
#include "daemon/compile/cuda/nvrtc.hpp"
#include "daemon/compile/cuda/ptx.hpp"
#include "daemon/compile/cuda/type_probe.hpp"
#include "daemon/compile/tuning_option.hpp"

namespace lull::daemon {
namespace {

using namespace cuda;
using Assemble = std::function<std::string(const std::string& ptx)>;

// Turns "ptxas application ptx input, line 5; error" into "NAME:5: error".
std::string with_users_name(const std::string& assembler_log, std::string_view name) {
  constexpr std::string_view marker = ", line ";
  std::istringstream lines(assembler_log);
  std::string log;
  for (std::string line; std::getline(lines, line); log += line + '\n') {
    const std::size_t number = line.find(marker, line.find("ptxas "));
    const std::size_t end = line.find(';', number);
    if (end != line.npos)
      line = fmt::format("{}:{}:{}", name, line.substr(number + marker.size(), end - number - marker.size()),
                         line.substr(end + 1));
  }
  return log;
}

class CudaCompiler : public Compiler {
 public:
  CudaCompiler(int compute_capability, Assemble assemble)
      : compute_capability_(compute_capability), assemble_(std::move(assemble)) {}

  // The driver is left out, since newer drivers load the cubins that older ones assembled.
  std::string identity(Language language) const override {
    return fmt::format("sm_{}\n{}", compute_capability_, language == Language::cuda ? nvrtc_identity() : "");
  }

  Binary compile(const Snapshot& source) const override {
    if (source.language == Language::cuda) return from_cxx(source);
    if (!source.options.empty())
      fail_on_options(source.name,
                      fmt::format("it is compiled already, so {} can have no effect", source.options[0]));
    const std::string& content = source.files[0].text;
    if (source.language == Language::ptx) return from_ptx(content, source.name);
    return {.image = content, .kernels = read_cubin_signatures(content, source.name, compute_capability_)};
  }

  FusedKernel fuse(const Binary& binary, const Signature& kernel, std::uint32_t grid_z,
                   std::uint32_t table_bytes) const override {
    const fusion::Assembler given = [this](const std::string& header, const std::string& rest) {
      return assemble_(header + rest);
    };
    return fusion::fuse(binary, kernel.symbol, grid_z, table_bytes,
                        binary.nvrtc_options.empty() ? given : fusion::nvrtc_assembler(binary.nvrtc_options));
  }

 private:
  Binary from_cxx(const Snapshot& source) const {
    const NvrtcRun::Request request = request_for(source);
    const NvrtcRun run(source, request);
    Binary binary{.image = run.cubin(), .ptx = run.ptx(), .log = run.log()};
    if (binary.ptx.empty())
      fail_on_options(source.name, "with these options NVRTC makes no code that can run");
    if (binary.image.empty()) {
      binary.image = assemble(binary.ptx, "the PTX of " + source.name);
    } else {
      read_cubin_signatures(binary.image, source.name, compute_capability_);  // options can make it unfit
      binary.nvrtc_options = request.options;
    }

    binary.kernels = read_ptx_signatures(binary.ptx);
    const std::vector<Definition> definitions = find_definitions(source);
    add_scopes(definitions, binary.kernels);
    probe_types(source, request.options, binary.kernels);
    for (Signature& kernel : binary.kernels) add_parameter_names(definitions, kernel);
    note_block_ties(binary, source, [&] { return find_block_ties(binary.ptx, binary.kernels); });
    return binary;
  }

  NvrtcRun::Request request_for(const Snapshot& source) const {
    constexpr std::string_view instantiate = "--instantiate=";
    NvrtcRun::Request request;
    bool names_a_chip = false;
    for (const std::string& option : source.options) {
      names_a_chip |= option.starts_with("-arch") || option.starts_with("--gpu-architecture");
      if (option.starts_with(instantiate))
        request.name_expressions.push_back(option.substr(instantiate.size()));
      else
        request.options.push_back(option);
    }
    if (!names_a_chip) request.options.push_back(fmt::format("-arch=sm_{}", compute_capability_));
    return request;
  }

  Binary from_ptx(std::string ptx, const std::string& name) const {
    // The assembler refuses all but ASCII, even in comments.
    std::ranges::replace_if(
        ptx, [](char c) { return (c & 0x80) != 0; }, '?');
    Binary binary{.image = assemble(ptx, name), .ptx = ptx, .kernels = read_ptx_signatures(ptx)};
    binary.block_ties.assign(binary.kernels.size(), "it came as PTX, which takes no -DLULL_TUNE");
    return binary;
  }

  std::string assemble(const std::string& ptx, const std::string& name) const {
    try {
      return assemble_(ptx);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::compile_failed) throw;
      fail_to_compile(name, with_users_name(error.what(), name));
    }
  }

  int compute_capability_;
  Assemble assemble_;
};

}  // namespace

std::unique_ptr<Compiler> make_cuda_compiler(int compute_capability, Assemble assemble) {
  return std::make_unique<CudaCompiler>(compute_capability, std::move(assemble));
}

}  // namespace lull::daemon
