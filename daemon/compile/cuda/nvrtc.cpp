#include "daemon/compile/cuda/nvrtc.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include <boost/algorithm/string/erase.hpp>
#include <utility>

#include "daemon/compile/build_failure.hpp"
#include "daemon/compile/cuda/nvrtc_location.hpp"
#include "proto/shared_library.hpp"

namespace lull::daemon::cuda {
namespace {

// NVRTC has no C library, and nearly every kernel written for nvcc wants these types. They are spelled
// as in the toolkit's <cuda/std/cstdint>, so that a source may include both.
constexpr const char* fixed_width_integers = R"(#pragma once
typedef signed char int8_t;  typedef unsigned char uint8_t;
typedef short int16_t;       typedef unsigned short uint16_t;
typedef int int32_t;         typedef unsigned int uint32_t;
typedef long long int64_t;   typedef unsigned long long uint64_t;
typedef long long intptr_t;  typedef unsigned long long uintptr_t;
namespace std {
using ::int8_t;  using ::int16_t;  using ::int32_t;  using ::int64_t;  using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
}
)";

// NVRTC looks for a header beside its includer, which for a bare name would be the worker's own directory.
constexpr std::string_view nowhere = "/lull-no-such-folder/";

const NvrtcLocation& location() {
  static const NvrtcLocation found = locate_nvrtc();
  return found;
}

struct Nvrtc {
  SharedLibrary library{location().library};

  LULL_DRIVER_FUNCTION(nvrtcAddNameExpression);
  LULL_DRIVER_FUNCTION(nvrtcCompileProgram);
  LULL_DRIVER_FUNCTION(nvrtcCreateProgram);
  LULL_DRIVER_FUNCTION(nvrtcDestroyProgram);
  LULL_DRIVER_FUNCTION(nvrtcGetCUBIN);
  LULL_DRIVER_FUNCTION(nvrtcGetCUBINSize);
  LULL_DRIVER_FUNCTION(nvrtcGetErrorString);
  LULL_DRIVER_FUNCTION(nvrtcGetLoweredName);
  LULL_DRIVER_FUNCTION(nvrtcGetPTX);
  LULL_DRIVER_FUNCTION(nvrtcGetPTXSize);
  LULL_DRIVER_FUNCTION(nvrtcGetProgramLog);
  LULL_DRIVER_FUNCTION(nvrtcGetProgramLogSize);
  LULL_DRIVER_FUNCTION(nvrtcVersion);

  // NVRTC opens its companion by name alone, which fails off the loader's path unless it is loaded already.
  Nvrtc() {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    const std::string companion = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    ::dlopen((location().library.parent_path() / companion).c_str(), RTLD_LAZY);
  }
};

const Nvrtc& nvrtc() {
  if (location().library.empty())
    fail(ErrorCode::no_device,
         "cannot compile CUDA C++: NVRTC (libnvrtc.so) is not installed. Install the CUDA toolkit or set "
         "CUDA_HOME to it, or give a .ptx or .cubin file");
  static const Nvrtc loaded;
  return loaded;
}

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS)
    fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::internal,
         "NVRTC failed: {}", nvrtc().nvrtcGetErrorString(result));
}

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& string : strings) pointers.push_back(string.c_str());
  return pointers;
}

nvrtcProgram create_program(const Snapshot& source, const std::string& appendix) {
  std::vector<std::string> names;
  std::vector<std::string> texts;
  while (names.size() < source.files.size()) names.push_back(fmt::format("{}{}", nowhere, names.size()));
  for (const SourceFile& file : source.files) texts.push_back(file.redirected(names, ""));
  const std::string text = fmt::format("{}\n{}", std::exchange(texts[0], ""), appendix);
  names.insert(names.end(), {"stdint.h", "cstdint"});
  texts.insert(texts.end(), {fixed_width_integers, "#include <stdint.h>\n"});

  const std::filesystem::path path = source.complete ? nowhere / source.path.filename() : source.path;
  nvrtcProgram program = nullptr;
  check(nvrtc().nvrtcCreateProgram(&program, text.c_str(), path.c_str(), names.size(),
                                   c_strings(texts).data(), c_strings(names).data()));
  return program;
}

template <class Size, class Get>
std::string output(nvrtcProgram program, Size get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  if (size > 0) check(get(program, bytes.data()));
  return bytes;
}

std::string without_terminator(std::string text) {
  return text.erase(std::min(text.find('\0'), text.size()));
}

}  // namespace

const std::string& nvrtc_identity() {
  static const std::string identity = [] {
    std::vector<std::filesystem::path> files{location().library};
    for (const std::filesystem::path& folder : location().include_folders)
      files.insert(files.end(), {folder / "cuda_fp16.h", folder / "cuda/std/version"});
    std::string text;
    for (const std::filesystem::path& file : files) {
      const FileStamp stamp = FileStamp::of(file);
      text += fmt::format("{} {} {}\n", file.native(), stamp.size, stamp.changed.count());
    }
    return text;
  }();
  return identity;
}

std::string toolkit_version() {
  int major = CUDA_VERSION / 1000;
  int minor = CUDA_VERSION % 1000 / 10;
  if (!location().library.empty()) nvrtc().nvrtcVersion(&major, &minor);
  return fmt::format("{}.{}", major, minor);
}

NvrtcRun::NvrtcRun(const Snapshot& source, const Request& request)
    : program_(create_program(source, request.appendix)) {
  std::vector<std::string> options = request.options;
  for (const auto* folders : {&source.folders, &location().include_folders})
    for (const std::filesystem::path& folder : *folders) options.push_back("-I" + folder.native());
  for (const std::string& expression : request.name_expressions)
    check(nvrtc().nvrtcAddNameExpression(program_.get(), expression.c_str()));

  const nvrtcResult result =
      nvrtc().nvrtcCompileProgram(program_.get(), options.size(), c_strings(options).data());
  if (result == NVRTC_SUCCESS) return;
  const std::string reason = log();
  if (result == NVRTC_ERROR_INVALID_OPTION || reason.starts_with("Command-line error") ||
      reason.starts_with("<options>"))
    fail_on_options(source.name, reason);
  if (result == NVRTC_ERROR_OUT_OF_MEMORY || reason.empty()) check(result);
  fail_to_compile(source.name, reason);
}

std::string NvrtcRun::log() const {
  const std::string log = output(program_.get(), nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog);
  return std::string(trimmed_log(boost::erase_all_copy(without_terminator(log), nowhere)));
}

std::string NvrtcRun::ptx() const {
  return without_terminator(output(program_.get(), nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX));
}

std::string NvrtcRun::cubin() const {
  return output(program_.get(), nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN);
}

std::string NvrtcRun::lowered_name(const std::string& expression) const {
  const char* name = nullptr;
  check(nvrtc().nvrtcGetLoweredName(program_.get(), expression.c_str(), &name));
  return name;
}

void NvrtcRun::Destroy::operator()(nvrtcProgram program) const { nvrtc().nvrtcDestroyProgram(&program); }

}  // namespace lull::daemon::cuda
