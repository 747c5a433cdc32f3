#include "client/opencl/object.hpp"

#include <array>

namespace lull::icd {

void refuse_handle(Kind expected, const Handle* handle, cl_int code) {
  static constexpr std::array nouns{"platform", "device",  "context", "command queue", "memory object",
                                    "sampler",  "program", "kernel",  "event"};
  const char* noun = nouns.at(static_cast<std::size_t>(expected) - static_cast<std::size_t>(Kind::platform));
  if (!handle) refuse(code, "the {} is null", noun);
  if (!is_a(expected, handle))
    refuse(code, "{} is no {}, or has been released", static_cast<const void*>(handle), noun);
  refuse(code, "this {} was made before a fork and belongs to the parent; make a new context in the child",
         noun);
}

}  // namespace lull::icd
