#include "daemon/compile/memory_cache.hpp"

#include <algorithm>

namespace lull::daemon {
namespace {

std::size_t bytes_of(const Remembered& program) {
  constexpr std::size_t guess_for_a_record = 1024;
  const Binary& binary = *program.binary;
  return binary.image.size() + binary.ptx.size() + binary.log.size() +
         guess_for_a_record * (binary.kernels.size() + program.watched.size());
}

}  // namespace

bool Remembered::is_surely_current() const {
  const auto is_unchanged = [](const WatchedFile& file) { return FileStamp::of(file.path) == file.stamp; };
  return stamps_can_be_trusted && std::ranges::all_of(watched, is_unchanged);
}

std::shared_ptr<const Remembered> MemoryCache::find(const Hash& key) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->program;
}

void MemoryCache::store(const Hash& key, Remembered program) {
  const std::size_t bytes = bytes_of(program);
  const std::lock_guard lock(mutex_);
  if (const auto old = by_key_.find(key); old != by_key_.end()) erase(old->second);
  if (bytes > max_bytes_) return;
  newest_first_.push_front({key, bytes, std::make_shared<const Remembered>(std::move(program))});
  by_key_[key] = newest_first_.begin();
  bytes_ += bytes;
  while (bytes_ > max_bytes_) erase(std::prev(newest_first_.end()));
}

void MemoryCache::erase(std::list<Entry>::iterator entry) {
  bytes_ -= entry->bytes;
  by_key_.erase(entry->key);
  newest_first_.erase(entry);
}

}  // namespace lull::daemon
