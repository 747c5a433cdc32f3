// NVRTC tells the mangled name of any template instance. So the question is a kernel template whose parameter
// types spell out the facts about another kernel's, and the answer is its demangled name.
#include "daemon/compile/cuda/type_probe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/compile/cuda/mangled_names.hpp"
#include "daemon/compile/cuda/nvrtc.hpp"
#include "proto/fail.hpp"

namespace lull::daemon::cuda {
namespace {

// It follows the user's macros, so all its names are reserved ones. It is C++11.
constexpr std::string_view templates = R"(
template <class __T, bool = __is_enum(__T)> struct __lull_number { typedef __T __type; };
template <class __T> struct __lull_number<__T, true> { typedef __underlying_type(__T) __type; };

template <class __T> struct __lull_element : __lull_number<__T> {
  typedef typename __lull_number<__T>::__type* __pointer;
};
template <class __T> struct __lull_element<const __T> : __lull_element<__T> {
  typedef const typename __lull_element<__T>::__type* __pointer;
};
template <class __T> struct __lull_element<volatile __T> : __lull_element<__T> {};
template <class __T> struct __lull_element<const volatile __T> : __lull_element<const __T> {};

template <class __T> struct __lull_innermost { typedef __T __type; };
template <class __T, size_t __n> struct __lull_innermost<__T[__n]> : __lull_innermost<__T> {};

template <class __T, class = void> struct __lull_size { static const size_t __bytes = 0; };
template <class __T> struct __lull_size<__T, decltype(void(sizeof(__T)))> {
  static const size_t __bytes = sizeof(__T);
};

template <class __Declared, class __Plain, size_t __element_bytes> struct __lull_facts {};
template <class __T> struct __lull_about {
  typedef __lull_facts<__T, typename __lull_number<__T>::__type, sizeof(__T)> __type;
};
template <class __T> struct __lull_about<__T*> {
  typedef __lull_element<typename __lull_innermost<__T>::__type> __Element;
  typedef __lull_facts<__T*, typename __Element::__pointer,
                       __lull_size<typename __Element::__type>::__bytes> __type;
};

template <class... __Facts> struct __lull_list {};
template <class... __Ts>
__device__ __lull_list<typename __lull_about<__Ts>::__type...> __lull_ask(void (*)(__Ts...));
template <class __List> __global__ void __lull_answer() {}
)";

// PTX alone gives no sign, and no type behind a pointer.
bool is_fully_known(const Parameter& parameter) {
  const Scalar scalar = parameter.type.scalar;
  return scalar != Scalar::opaque && scalar != Scalar::integer && scalar != Scalar::untyped;
}

bool needs_asking(const Signature& kernel) {
  return !kernel.parameters.empty() &&
         !(demangle(kernel.symbol) && std::ranges::all_of(kernel.parameters, is_fully_known));
}

std::string question_about(const Signature& kernel) {
  // A symbol's own list of types serves also where the name alone would not: for overloads and templates.
  const std::optional<Demangled> demangled = demangle(kernel.symbol);
  const std::string type = demangled
                               ? fmt::format("void (*)({})", fmt::join(demangled->parameter_types, ", "))
                               : fmt::format("decltype(&::{})", kernel.name);
  return fmt::format("__lull_answer<decltype(__lull_ask(static_cast<{}>(nullptr)))>", type);
}

std::size_t size_passed(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::pointer ? sizeof(void*) : parameter.type.size;
}

void apply_answer(const std::string& symbol, Signature& kernel) {
  const std::optional<Demangled> answer = demangle(symbol);
  if (!answer) return;
  const std::vector<std::string> list = final_list(final_list(answer->name).at(0));
  if (list.size() != kernel.parameters.size()) return;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::vector<std::string> facts = final_list(list[i]);
    if (facts.size() != 3) continue;
    const std::size_t element_bytes = std::strtoul(facts[2].c_str(), nullptr, 10);
    Parameter parameter{.type = Type::bytes(element_bytes)};
    apply_type(facts[1], parameter);
    if (parameter.type.size != element_bytes) parameter.type = Type::bytes(element_bytes);
    parameter.type_name = as_users_write(facts[0]);
    // The PTX has the last word, since the driver copies as many bytes as it says.
    if (size_passed(parameter) == size_passed(kernel.parameters[i])) kernel.parameters[i] = parameter;
  }
}

void ask(const Snapshot& source, const std::vector<std::string>& options,
         const std::vector<Signature*>& kernels) {
  NvrtcRun::Request request{.options = options, .appendix = std::string(templates)};
  for (const Signature* kernel : kernels) request.name_expressions.push_back(question_about(*kernel));
  try {
    const NvrtcRun run(source, request);
    for (std::size_t i = 0; i < kernels.size(); ++i)
      apply_answer(run.lowered_name(request.name_expressions[i]), *kernels[i]);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compile_failed) throw;
    if (kernels.size() == 1) {
      // Braces in macros and in `#if` branches can mislead about the namespace.
      Signature& kernel = *kernels[0];
      if (kernel.name == kernel.symbol || demangle(kernel.symbol)) return;
      kernel.name = kernel.symbol;
      return ask(source, options, kernels);
    }
    // One bad question spoils the run for all.
    const auto middle = kernels.begin() + kernels.size() / 2;
    ask(source, options, {kernels.begin(), middle});
    ask(source, options, {middle, kernels.end()});
  }
}

}  // namespace

void probe_types(const Snapshot& source, const std::vector<std::string>& options,
                 std::vector<Signature>& kernels) {
  std::vector<Signature*> open;
  for (Signature& kernel : kernels)
    if (needs_asking(kernel)) open.push_back(&kernel);
  if (open.empty()) return;

  std::vector<std::string> without_code = options;
  without_code.emplace_back("-fdevice-syntax-only");
  try {
    ask(source, without_code, open);
  } catch (const Error& error) {
    // An older NVRTC lacks the option.
    if (error.code() != ErrorCode::invalid_argument) throw;
    ask(source, options, open);
  }
}

}  // namespace lull::daemon::cuda
