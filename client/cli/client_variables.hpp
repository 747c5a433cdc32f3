#pragma once

#include <lull/options.hpp>
#include <map>

#include "client/cli/verbs.hpp"
#include "proto/terms.hpp"
#include "proto/units.hpp"

namespace lull::cli {

inline Terms terms_of(const TermOptions& options) {
  Terms terms;
  for (const auto& [name, text] : options)
    if (text) parse_term(terms, name, *text, "--" + name);
  return terms;
}

// The variables that hand the given options down to another program.
inline std::map<std::string, std::string> variables_for(const ClientOptions& options) {
  std::map<std::string, std::string> variables;
  if (options.device) variables["LULL_DEVICE"] = *options.device;
  if (options.wait) variables["LULL_WAIT"] = *options.wait;
  if (options.group) variables["LULL_GROUP"] = *options.group;
  if (options.timeout && !options.timeout->empty()) parse_duration(*options.timeout, "--timeout");
  if (options.timeout) variables["LULL_TIMEOUT"] = *options.timeout;
  if (options.units) variables["LULL_UNITS"] = std::to_string(parse_units(*options.units, "--units"));
  terms_of(options.terms);
  for (const TermName& term : term_names)
    if (const auto given = options.terms.find(term.name); given != options.terms.end() && given->second)
      variables[term.variable] = *given->second;
  return variables;
}

}  // namespace lull::cli
