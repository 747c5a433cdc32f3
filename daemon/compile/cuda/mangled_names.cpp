#include "daemon/compile/cuda/mangled_names.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/core/demangle.hpp>

#include "daemon/compile/number_types.hpp"

namespace lull::daemon::cuda {
namespace {

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool has_it = text.ends_with(suffix);
  if (has_it) text.remove_suffix(suffix.size());
  return has_it;
}

// Where the brackets that end `text` open, then where the commas directly inside them are.
std::vector<std::size_t> final_separators(std::string_view text) {
  std::vector<std::size_t> separators;
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    const char c = text[at];
    depth += (c == ')' || c == '>' || c == '}') - (c == '(' || c == '<' || c == '{');
    if (depth <= 0 || (depth == 1 && c == ',')) separators.insert(separators.begin(), at);
    if (depth <= 0) return separators;
  }
  return {};
}

std::optional<Type> cuda_number_type(std::string_view name) {
  if (name == "dim3") return number_type("uint3");
  if (!remove_suffix(name, "_16a")) remove_suffix(name, "_32a");
  const std::optional<Type> type = number_type(name);
  // Wider vectors are not CUDA's, but structs of the user's.
  return type && type->lanes <= 4 ? type : std::nullopt;
}

}  // namespace

std::vector<std::string> final_list(std::string_view text) {
  std::vector<std::size_t> separators = final_separators(text);
  separators.push_back(text.size() - 1);
  std::vector<std::string> items;
  for (std::size_t i = 1; i < separators.size(); ++i) {
    const std::size_t start = separators[i - 1] + 1;
    std::string item = boost::trim_copy(std::string(text.substr(start, separators[i] - start)));
    if (!item.empty()) items.push_back(std::move(item));
  }
  return items;
}

std::optional<Demangled> demangle(const std::string& symbol) {
  // The demangler also takes a lone type, and would call the kernel `f` "float".
  if (!symbol.starts_with("_Z")) return std::nullopt;
  std::string text = boost::core::demangle(symbol.c_str());
  boost::erase_all(text, "(anonymous namespace)::");
  constexpr std::string_view return_type_of_a_template = "void ";
  if (text.starts_with(return_type_of_a_template)) text.erase(0, return_type_of_a_template.size());
  const std::vector<std::size_t> separators = final_separators(text);
  if (!text.ends_with(')') || separators.empty()) return std::nullopt;
  return Demangled{text.substr(0, separators[0]), final_list(text)};
}

std::string as_users_write(std::string_view demangled_type) {
  std::string_view element = demangled_type;
  if (!remove_suffix(element, " const*") || element.ends_with('*')) return std::string(demangled_type);
  return "const " + std::string(element) + '*';
}

void apply_type(std::string_view demangled_type, Parameter& parameter) {
  parameter.type_name = as_users_write(demangled_type);
  std::string_view element = demangled_type;
  if (remove_suffix(element, "*")) {
    parameter.kind = Parameter::Kind::pointer;
    remove_suffix(element, " volatile");
    parameter.read_only = remove_suffix(element, " const");
    parameter.type = cuda_number_type(element).value_or(Type{});
  } else if (const auto type = cuda_number_type(element); type && type->size == parameter.type.size) {
    parameter.kind = Parameter::Kind::value;
    parameter.type = *type;
  }
}

void apply_symbol(Signature& kernel) {
  const std::optional<Demangled> demangled = demangle(kernel.symbol);
  kernel.name = demangled ? demangled->name : kernel.symbol;
  if (!demangled || demangled->parameter_types.size() != kernel.parameters.size()) return;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
    apply_type(demangled->parameter_types[i], kernel.parameters[i]);
}

}  // namespace lull::daemon::cuda
