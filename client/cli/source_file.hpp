#pragma once

#include <fmt/core.h>

#include <lull/lull.hpp>

#include "client/cli/verbs.hpp"
#include "proto/text.hpp"

namespace lull::cli {

// The compiler's warnings go to stderr.
inline Program compile_source_file(const Client& client, const RunOptions& options) {
  CompileOptions compiler;
  for (const std::string& define : options.defines) compiler.options.push_back("-D" + define);
  for (const std::string& folder : options.include_folders) compiler.options.push_back("-I" + folder);
  Program program = client.compile_file(options.file, compiler);
  if (const std::string& log = program.log(); !log.empty())
    fmt::print(stderr, "{}{}", printable_lines(log), log.ends_with('\n') ? "" : "\n");
  return program;
}

}  // namespace lull::cli
