#include "daemon/compile/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>

#include "daemon/compile/decode.hpp"
#include "daemon/compile/includes.hpp"
#include "daemon/compile/options.hpp"
#include "proto/files.hpp"
#include "proto/limits.hpp"

namespace lull::daemon {
namespace {

namespace fs = std::filesystem;

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c == '\n' || c == '\r' || c == '\0' ? '?' : c;
  }
  return literal + '"';
}

std::string first_line_of(std::string_view name) { return fmt::format("#line 1 {}\n", string_literal(name)); }

bool is_in_cuda_toolkit(const fs::path& folder) {
  const auto has = [&](const char* file) { return FileStamp::of(folder / file).exists; };
  return (has("cuda_runtime.h") && has("crt/host_defines.h")) || has("cuda/std/__cccl/version.h");
}

fs::path resolved(const fs::path& folder) {
  std::error_code error;
  fs::path real = fs::canonical(folder, error);
  return error ? folder : real;
}

class HeaderReader {
 public:
  HeaderReader(Snapshot& snapshot, const fs::path& directory, std::vector<fs::path> folders)
      : snapshot_(snapshot), directory_(directory), folders_(std::move(folders)) {}

  // The source's first `prelude_size` bytes stand for options, whose paths start from the client's directory.
  void read_all(std::size_t prelude_size) {
    own_folders_ = {snapshot_.path.parent_path()};
    for (std::size_t i = 0; i < snapshot_.files.size(); ++i) {
      const std::string text = snapshot_.files[i].text;  // `files` grows meanwhile
      const Includes includes = find_includes(text);
      snapshot_.complete &= includes.complete;
      for (const std::string_view name : includes.names) {
        const std::size_t offset = name.data() - text.data();
        const auto file = find(name, i == 0 && offset < prelude_size ? directory_ : own_folders_[i]);
        snapshot_.files[i].includes.push_back({offset, name.size(), file});
      }
    }
  }

 private:
  std::optional<std::size_t> find(std::string_view spelling, const fs::path& includer_folder) {
    const fs::path name = spelling.substr(1, spelling.size() - 2);
    if (spelling[0] == '"')
      if (const auto file = look_at(includer_folder / name)) return file;
    for (const fs::path& folder : folders_)
      if (const auto file = look_at(folder / name)) return file;
    return std::nullopt;
  }

  std::optional<std::size_t> look_at(const fs::path& path) {
    const auto [place, is_new_place] = places_.try_emplace(path);
    if (!is_new_place) return place->second;
    const FileStamp stamp = FileStamp::of(path);
    snapshot_.watched.push_back({path, stamp});
    if (!stamp.exists) return std::nullopt;

    // One copy for all paths to a file keeps `#pragma once` working, and ends cycles.
    const auto [file, is_new_file] = inodes_.try_emplace({stamp.device, stamp.inode}, snapshot_.files.size());
    if (is_new_file) {
      own_folders_.push_back(resolved(path.parent_path()));
      snapshot_.files.push_back({.text = read(own_folders_.back() / path.filename())});
    }
    return place->second = file->second;
  }

  std::string read(const fs::path& path) const {
    const fs::path relative = path.lexically_relative(resolved(directory_));
    const std::string name = relative.empty() || *relative.begin() == ".." ? path : relative;
    try {
      return first_line_of(name) + decode_text(read_file(path, max_source_bytes), name) + '\n';
    } catch (const Error& error) {
      // It matters only if the preprocessor gets there.
      return fmt::format("{}#error {}\n", first_line_of(name), string_literal(error.what()));
    }
  }

  Snapshot& snapshot_;
  const fs::path& directory_;
  std::vector<fs::path> folders_;
  std::deque<fs::path> own_folders_;  // of each of `snapshot_.files`
  std::map<fs::path, std::optional<std::size_t>> places_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> inodes_;
};

void add_source_and_headers(Snapshot& snapshot, const Source& source, SortedOptions options) {
  std::string prelude = first_line_of("<options>");
  for (const std::string& file : options.forced_includes) prelude += fmt::format("#include \"{}\"\n", file);
  snapshot.files = {
      {.text = prelude + first_line_of(source.name) + decode_text(source.text, source.name) + '\n'}};

  options.folders.push_back(snapshot.path.parent_path());
  options.folders.push_back(source.directory);
  std::vector<fs::path> own_folders;
  for (const fs::path& folder : options.folders)
    (source.language == Language::cuda && is_in_cuda_toolkit(folder) ? snapshot.folders : own_folders)
        .push_back(folder);
  HeaderReader(snapshot, source.directory, std::move(own_folders)).read_all(prelude.size());

  if (snapshot.complete) return;
  snapshot.folders = std::move(options.folders);
  for (SourceFile& file : snapshot.files) file.includes.clear();
}

Hash fingerprint_of(const Snapshot& snapshot) {
  Hash hash;
  hash.add(fmt::format("{} {} {} {}", int(snapshot.language), snapshot.options.size(),
                       snapshot.folders.size(), snapshot.name));
  for (const std::string& option : snapshot.options) hash.add(option);
  for (const fs::path& folder : snapshot.folders) hash.add(folder.native());
  for (const SourceFile& file : snapshot.files) {
    hash.add(file.text);
    for (const SourceFile::Include& include : file.includes)
      hash.add(include.file ? std::to_string(*include.file) : "missing");
  }
  if (!snapshot.complete) {
    std::random_device random;
    hash.add(fmt::format("{} {} {}", random(), random(), random()));
  }
  return hash;
}

}  // namespace

std::string SourceFile::redirected(std::span<const std::string> names,
                                   std::string_view missing_prefix) const {
  std::string result;
  std::size_t copied = 0;
  for (const Include& include : includes) {
    if (include.offset < copied) continue;  // spelled inside another name
    result.append(text, copied, include.offset - copied);
    copied = include.offset + (include.file ? include.size : 1);
    result += include.file ? fmt::format("\"{}\"", names[*include.file])
                           : fmt::format("{}{}", text[include.offset], missing_prefix);
  }
  return result.append(text, copied);
}

Snapshot take_snapshot(const Source& source) {
  Snapshot snapshot{.language = source.language, .name = source.name, .path = source.directory / source.name};
  SortedOptions options = sort_options(source);
  snapshot.options = options.for_compiler;
  if (source.language == Language::cubin)
    snapshot.files = {{.text = source.text}};
  else if (source.language == Language::ptx)
    snapshot.files = {{.text = decode_text(source.text, source.name)}};
  else
    add_source_and_headers(snapshot, source, std::move(options));
  snapshot.fingerprint = fingerprint_of(snapshot);
  return snapshot;
}

}  // namespace lull::daemon
