#include "proto/source.hpp"

#include <strings.h>

#include <array>
#include <utility>

#include "proto/fail.hpp"

namespace lull {

Language language_of(Language stated, std::string_view name, std::string_view text) {
  if (stated != Language::detect) return stated;

  constexpr std::array<std::pair<const char*, Language>, 4> extensions{{{".cl", Language::opencl},
                                                                        {".cu", Language::cuda},
                                                                        {".ptx", Language::ptx},
                                                                        {".cubin", Language::cubin}}};
  const std::filesystem::path extension = std::filesystem::path(name).extension();
  for (const auto& [known, language] : extensions)
    if (::strcasecmp(extension.c_str(), known) == 0) return language;

  const auto has = [&](std::string_view word) { return text.find(word) != text.npos; };
  if (text.starts_with("\177ELF")) return Language::cubin;
  if (has(".version") && has(".target") && has(".entry")) return Language::ptx;
  if (has("__global__")) return Language::cuda;
  if (has("kernel")) return Language::opencl;
  fail(ErrorCode::invalid_argument,
       "cannot tell the language of {}: it has no OpenCL `kernel` and no CUDA `__global__` function, and its "
       "name does not end in .cl, .cu, .ptx or .cubin",
       name.empty() ? "the source" : name);
}

std::string_view back_end_of(Language language) { return language == Language::opencl ? "opencl" : "cuda"; }

}  // namespace lull
