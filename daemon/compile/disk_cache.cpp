#include "daemon/compile/disk_cache.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "daemon/compile/stored_binary.hpp"
#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".program";

// Counting small entries as this large bounds their number too, and so the time that trimming takes.
constexpr std::uintmax_t least_counted_bytes = 64 << 10;

// An entry is this checksum, then a `StoredBinary`.
std::string checksum(Hash key, std::string_view message) { return key.add(message).hex(); }

// The kernel's own stamps are too coarse to order entries that are used in quick succession.
void mark_used(const fs::path& file) {
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
}

}  // namespace

std::optional<Binary> DiskCache::find(const Hash& key) const {
  const fs::path file = file_of(key);
  std::error_code ignored;
  if (folder_.empty() || !fs::is_regular_file(file, ignored)) return std::nullopt;
  std::string content;
  try {
    content = read_file(file, max_bytes_);
  } catch (const Error&) {
    return std::nullopt;
  }

  const auto message = std::string_view(content).substr(std::min(content.size(), Hash::hex_size));
  if (!content.starts_with(checksum(key, message))) return std::nullopt;
  mark_used(file);
  return binary_from(message);
}

void DiskCache::store(const Hash& key, const Binary& binary) {
  const std::string message = to_bytes(binary);
  if (message.size() + Hash::hex_size > max_bytes_) return;

  try {
    if (folder_.empty()) fail(ErrorCode::internal, "there is no cache folder");
    write(file_of(key), checksum(key, message) + message);
    trim();
  } catch (const std::runtime_error& error) {
    if (!has_warned_.test_and_set())
      spdlog::warn(
          "compiled programs are kept in memory only: {}. Point the setting cache.folder, or XDG_CACHE_HOME, "
          "at a writable folder",
          printable(error.what()));
  }
}

fs::path DiskCache::file_of(const Hash& key) const { return folder_ / key.hex().append(extension); }

// There is no fsync: the checksum catches what a power cut leaves.
void DiskCache::write(const fs::path& file, std::string_view content) const {
  fs::create_directories(folder_);
  // With the same extension, a draft that a killed worker leaves is trimmed in its turn.
  std::string draft = folder_ / std::string("draft-XXXXXX").append(extension);
  const Descriptor output(::mkostemps(draft.data(), extension.size(), O_CLOEXEC));
  if (!output) fail_with_errno("write in " + folder_.string());
  while (!content.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(output.get(), content.data(), content.size()));
    if (count < 0) break;
    content.remove_prefix(count);
  }
  if (content.empty() && ::rename(draft.c_str(), file.c_str()) == 0) return mark_used(file);
  const std::system_error error(errno, std::generic_category(), "cannot write " + file.string());
  ::unlink(draft.c_str());
  throw std::system_error(error);
}

void DiskCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  std::vector<Entry> entries;
  std::error_code gone;  // others trim too
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() != extension) continue;
    const std::uintmax_t bytes = file.file_size(gone);
    if (!gone) entries.push_back({file.last_write_time(gone), std::max(bytes, least_counted_bytes), file});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > max_bytes_) fs::remove(entry.file, gone);
  }
}

}  // namespace lull::daemon
