#include "daemon/compile/opencl/program_builder.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <boost/algorithm/string/replace.hpp>

#include "daemon/compile/build_failure.hpp"
#include "daemon/compile/opencl/build_log.hpp"

namespace lull::daemon::opencl {
namespace {

// Drivers look in the process's own directory, where a header that the user lacks must not be found.
constexpr std::string_view missing_prefix = "lull-no-such-folder/";

std::string path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

// NVIDIA's compiler describes a kernel in five lists about its parameters and a sixth block that names them.
// Its assembler refuses an empty list, and with it any program that has a kernel without parameters.
std::string without_empty_lists(const std::string& ptx) {
  constexpr std::string_view opening = ".metadata ";
  constexpr int blocks_for_a_kernel = 6;
  std::string kept;
  std::size_t copied = 0;
  for (std::size_t list = 0; (list = ptx.find("\"cl_kernel_arg_addr_space\"\n}", copied)) != ptx.npos;) {
    const std::size_t begin = std::clamp(ptx.rfind(opening, list), copied, list);
    kept.append(ptx, copied, begin - copied);
    copied = begin;
    for (int block = 0; block < blocks_for_a_kernel; ++block)
      copied = std::min(ptx.find('}', copied), ptx.size() - 1) + 1;
  }
  kept.append(ptx, copied);
  // Nor need it take an empty section.
  const std::size_t section = kept.find(".metadata_section");
  if (section != kept.npos && kept.find(opening, section) == kept.npos) kept.resize(section);
  return kept;
}

}  // namespace

ProgramBuilder::ProgramBuilder(cl_context context, cl_device_id device, const Snapshot& source)
    : context_(context),
      device_(device),
      name_(source.name),
      // The macro is for drivers whose own cache would overlook a changed header.
      options_("-cl-kernel-arg-info -DLULL_SOURCE_" + source.fingerprint.hex()),
      log_replacements_{{std::string(missing_prefix), ""}} {
  if (!source.complete) add_folder(source.path.parent_path());
  for (const std::filesystem::path& folder : source.folders) add_folder(folder);
  for (const std::string& option : source.options) add_option(option);
  add_files(source.files);
}

// Drivers split their options at spaces and disagree about quotes, so a folder goes by its descriptor.
void ProgramBuilder::add_folder(const std::filesystem::path& folder) {
  Descriptor opened(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!opened) return;
  options_ += " -I" + path_of(opened);
  log_replacements_.emplace_back(path_of(opened) + '/', folder / "");
  open_files_.push_back(std::move(opened));
}

// For the same reason a macro becomes a line of source. That also gives -U to drivers that lack it.
void ProgramBuilder::add_option(const std::string& option) {
  if (!option.starts_with("-D") && !option.starts_with("-U")) {
    options_ += ' ' + option;
    return;
  }
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string macro = option.substr(2, equals - 2);
  text_ += fmt::format("#line 1 \"<options>\"\n#undef {}\n", macro.substr(0, macro.find('(')));
  if (option[1] == 'D')
    text_ += fmt::format("#define {} {}\n", macro, equals < option.size() ? option.substr(equals + 1) : "1");
}

// Headers are files in memory, which need no writable folder and outlive no crash.
void ProgramBuilder::add_files(const std::vector<SourceFile>& files) {
  const std::size_t first = open_files_.size();
  std::vector<std::string> names;
  while (names.size() < files.size()) {
    const Descriptor& file = open_files_.emplace_back(::memfd_create("lull-header", MFD_CLOEXEC));
    if (!file) fail_with_errno("hold the headers of " + name_);
    names.push_back(path_of(file));
  }
  text_ += files[0].redirected(names, missing_prefix);
  for (std::size_t i = 1; i < files.size(); ++i) {
    const std::string text = files[i].redirected(names, missing_prefix);
    if (::write(open_files_[first + i].get(), text.data(), text.size()) != ssize_t(text.size()))
      fail_with_errno("hold the headers of " + name_);
    headers_.emplace_back(names[i], files[i].text);
  }
}

BuiltProgram ProgramBuilder::build(std::string_view appendix) const {
  const std::string text = fmt::format("{}\n{}", text_, appendix);
  const char* start = text.c_str();
  auto program = create("create a program", driver().clCreateProgramWithSource, context_, 1, &start, nullptr);
  cl_int status = run_build(program.get(), options_);
  std::string log = log_of(program.get());

  if (auto mended = status ? mend_empty_lists(context_, device_, program.get(), log) : nullptr) {
    program = std::move(mended);
    status = run_build(program.get(), "");
    log += log_of(program.get());
  }
  if (status == CL_SUCCESS) return {std::move(program), std::string(trimmed_log(log))};

  // NVIDIA's driver reports a bad option as any other failure.
  if (status == CL_INVALID_BUILD_OPTIONS || blames_an_option(log)) fail_on_options(name_, log);
  // It also gives CL_INVALID_BINARY for what its assembler refuses, such as an undefined function.
  if (status != CL_BUILD_PROGRAM_FAILURE && status != CL_INVALID_BINARY) check(status, "compile " + name_);
  fail_to_compile(name_, log);
}

cl_int ProgramBuilder::run_build(cl_program program, const std::string& options) const {
  return driver().clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
}

std::string ProgramBuilder::log_of(cl_program program) const {
  auto log = info<std::string>(driver().clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG);
  log = with_users_lines(without_noise(log), "<kernel>", text_);
  for (const auto& [alias, text] : headers_) log = with_users_lines(log, alias, text);
  for (const auto& [ours, users] : log_replacements_) boost::replace_all(log, ours, users);
  return log;
}

std::vector<Owned<cl_kernel>> ProgramBuilder::kernels_of(cl_program program) const {
  const auto kernels =
      list<cl_kernel>("list the kernels of " + name_, driver().clCreateKernelsInProgram, program);
  return {kernels.begin(), kernels.end()};
}

Owned<cl_program> mend_empty_lists(cl_context context, cl_device_id device, cl_program failed,
                                   std::string& log) {
  if (log.find("Parsing error near '}'") == log.npos) return nullptr;
  log = lines_where(log, [](std::string_view line) { return !line.starts_with("ptxas "); });
  // The failed program still holds its PTX, and a binary keeps what is known of the parameters.
  return program_from_image(context, device, without_empty_lists(image_of(failed)));
}

std::string image_of(cl_program program) {
  std::string image(info<std::size_t>(driver().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* start = image.data();
  check(driver().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr),
        "read a compiled program");
  return image;
}

Owned<cl_program> program_from_image(cl_context context, cl_device_id device, std::string_view image) {
  const auto* start = reinterpret_cast<const unsigned char*>(image.data());
  const std::size_t size = image.size();
  return create("load a compiled program", driver().clCreateProgramWithBinary, context, 1, &device, &size,
                &start, nullptr);
}

}  // namespace lull::daemon::opencl
