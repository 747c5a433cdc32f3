#include "daemon/device/opencl/forwarding/program.hpp"

#include <algorithm>

#include "daemon/compile/opencl/program_builder.hpp"
#include "daemon/device/opencl/forwarding/build_options.hpp"
#include "daemon/device/opencl/forwarding/kernels.hpp"

namespace lull::daemon::opencl {
namespace {

using Request = wire::cl::MakeProgram;

struct Outcome {
  Owned<cl_program> program;
  cl_int status = CL_SUCCESS;
  bool may_print = false;
};

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != text.npos; }

// Errs towards yes, which costs only a group's kernels their running side by side.
bool may_print(const std::string& text, const Request& request, const BuildOptions& options) {
  if (mentions(text, "printf") || mentions(request.options(), "printf") ||
      mentions(request.options(), "-include"))
    return true;
  if (!mentions(text, "include")) return false;
  Source source{text, Language::opencl, "source", request.directory()};
  for (const std::filesystem::path& folder : options.folders())
    source.options.push_back("-I" + folder.native());
  try {
    const Snapshot snapshot = take_snapshot(source);
    return !snapshot.complete || std::ranges::any_of(snapshot.files, [](const SourceFile& file) {
      return mentions(file.text, "printf");
    });
  } catch (const Error&) {
    return true;
  }
}

Owned<cl_program> program_from_text(const Context& context, const std::string& text) {
  const char* start = text.c_str();
  const std::size_t size = text.size();
  return create("create a program", driver().clCreateProgramWithSource, context.handle.get(), 1, &start,
                &size);
}

cl_int build(const Context& context, cl_program program, const std::string& options) {
  return driver().clBuildProgram(program, 1, &context.device, options.c_str(), nullptr, nullptr);
}

cl_int compile(const Context& context, cl_program program, const Request& request,
               const std::string& options) {
  std::vector<Owned<cl_program>> owners;
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const Request::Header& header : request.headers()) {
    headers.push_back(owners.emplace_back(program_from_text(context, header.text())).get());
    names.push_back(header.name().c_str());
  }
  return driver().clCompileProgram(program, 1, &context.device, options.c_str(), headers.size(),
                                   headers.data(), names.data(), nullptr, nullptr);
}

Outcome from_source(const Context& context, const Request& request) {
  std::string all_text = request.source();
  for (const Request::Header& header : request.headers()) all_text += '\n' + header.text();
  const BuildOptions options(request.options(), request.directory(), mentions(all_text, "include"));
  Outcome outcome{program_from_text(context, request.source())};
  outcome.status = request.step() == Request::BUILD
                       ? build(context, outcome.program.get(), options.text())
                       : compile(context, outcome.program.get(), request, options.text());
  outcome.may_print = !outcome.status && may_print(all_text, request, options);
  return outcome;
}

Outcome from_binary(const Context& context, const Request& request) {
  Outcome outcome{program_from_image(context.handle.get(), context.device, request.binary().image()),
                  CL_SUCCESS, request.binary().may_print()};
  // An executable comes with its kernels' parameters, so the driver need not find them.
  const std::string options = request.binary().type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE
                                  ? request.options()
                                  : BuildOptions(request.options(), request.directory(), false).text();
  if (request.step() == Request::BUILD_BINARY)
    outcome.status = build(context, outcome.program.get(), options);
  return outcome;
}

Outcome link(const Context& context, const Request& request,
             std::span<const std::shared_ptr<Program>> inputs) {
  Outcome outcome;
  std::vector<cl_program> handles;
  for (const auto& input : inputs) {
    handles.push_back(ForwardedProgram::from(*input).handle.get());
    outcome.may_print |= ForwardedProgram::from(*input).may_print;
  }
  const auto link_with = [&](const std::string& options) {
    outcome.program.reset(driver().clLinkProgram(context.handle.get(), 1, &context.device, options.c_str(),
                                                 handles.size(), handles.data(), nullptr, nullptr,
                                                 &outcome.status));
  };
  // Some drivers forget the parameters without the option, and others do not take it here.
  link_with(request.options() + " -cl-kernel-arg-info");
  if (outcome.status != CL_SUCCESS) link_with(request.options());
  return outcome;
}

std::string log_of(const Context& context, cl_program program) try {
  return info<std::string>(driver().clGetProgramBuildInfo, program, context.device, CL_PROGRAM_BUILD_LOG);
} catch (const Error&) {
  return {};
}

cl_program_binary_type type_made_by(const Request& request) {
  if (request.step() == Request::LOAD_BINARY) return request.binary().type();
  if (request.step() == Request::COMPILE) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  const bool is_library = request.step() == Request::LINK && mentions(request.options(), "-create-library");
  return is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

}  // namespace

std::unique_ptr<ForwardedProgram> ForwardedProgram::make(const Context& context, const Request& request,
                                                         std::span<const std::shared_ptr<Program>> inputs,
                                                         wire::cl::Reply& reply) {
  Outcome outcome = request.step() == Request::LINK ? link(context, request, inputs)
                    : request.has_binary()          ? from_binary(context, request)
                                                    : from_source(context, request);
  std::string& log = *reply.mutable_log() = outcome.program ? log_of(context, outcome.program.get()) : "";
  if (auto mended = outcome.status
                        ? mend_empty_lists(context.handle.get(), context.device, outcome.program.get(), log)
                        : nullptr) {
    outcome.program = std::move(mended);
    outcome.status = build(context, outcome.program.get(), "");
    log += log_of(context, outcome.program.get());
  }
  reply.set_build_status(outcome.status);
  if (outcome.status != CL_SUCCESS) return nullptr;

  auto program = std::make_unique<ForwardedProgram>();
  program->handle = std::move(outcome.program);
  program->may_print = outcome.may_print;
  wire::cl::Program& description = *reply.mutable_program();
  description.set_type(type_made_by(request));
  description.set_may_print(outcome.may_print);
  if (description.type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE && request.step() != Request::LOAD_BINARY)
    program->functions = make_kernels(context, program->handle.get(), request.binary(), description);
  return program;
}

const ForwardedProgram& ForwardedProgram::from(const Program& program) {
  if (const auto* forwarded = dynamic_cast<const ForwardedProgram*>(&program)) return *forwarded;
  fail(ErrorCode::invalid_argument, "the program was not made for lull's OpenCL driver");
}

}  // namespace lull::daemon::opencl
