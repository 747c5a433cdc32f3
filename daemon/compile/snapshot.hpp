// A source together with every header that it reaches, each read once.
//
// Compilers get these copies in place of the files. So a binary is made of exactly what its fingerprint
// covers, headers are decoded as the source is, and the worker's own directory plays no part.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/compile/file_stamp.hpp"
#include "daemon/compile/hash.hpp"
#include "proto/source.hpp"

namespace lull::daemon {

struct SourceFile {
  struct Include {
    std::size_t offset = 0;  // in `text`, of the name with its quotes or angle brackets
    std::size_t size = 0;
    std::optional<std::size_t> file;  // in `Snapshot::files`; none if the user has no such header
  };

  std::string text;  // C and C++ start with a #line that gives the user's name for the file
  std::vector<Include> includes;

  // The text, with each include of `Snapshot::files[i]` naming `names[i]`, and `missing_prefix` before the
  // name in every other.
  std::string redirected(std::span<const std::string> names, std::string_view missing_prefix) const;
};

// A place where a header was looked for, and what was there.
struct WatchedFile {
  std::filesystem::path path;
  FileStamp stamp;
};

struct Snapshot {
  Language language = Language::detect;
  std::string name;                            // for messages
  std::filesystem::path path;                  // where the source is, or would be if it were a file
  std::vector<SourceFile> files;               // the source, then its headers
  std::vector<std::string> options;            // without -I and -include
  std::vector<std::filesystem::path> folders;  // where the compiler must look for headers not in `files`
  std::vector<WatchedFile> watched;

  // False if a macro names a header. `files` then has no includes to redirect: the compiler reads the
  // headers itself, and its result must not be kept.
  bool complete = true;

  // Equal only for snapshots that compile alike. That of an incomplete one equals no other.
  Hash fingerprint;
};

Snapshot take_snapshot(const Source& source);

}  // namespace lull::daemon
