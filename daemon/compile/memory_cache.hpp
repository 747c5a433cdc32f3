#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "daemon/compile/compiler.hpp"
#include "daemon/compile/snapshot.hpp"

namespace lull::daemon {

// A binary, and what it takes to tell whether it is still the right one.
struct Remembered {
  std::shared_ptr<const Binary> binary;
  Hash fingerprint;
  std::vector<WatchedFile> watched;
  bool stamps_can_be_trusted = false;

  // Reads no file, so false means only that a new snapshot must decide.
  bool is_surely_current() const;
};

// The most recently used programs. Any thread may call it.
class MemoryCache {
 public:
  explicit MemoryCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  std::shared_ptr<const Remembered> find(const Hash& key);
  void store(const Hash& key, Remembered program);

 private:
  struct Entry {
    Hash key;
    std::size_t bytes;
    std::shared_ptr<const Remembered> program;
  };

  void erase(std::list<Entry>::iterator entry);

  const std::size_t max_bytes_;
  std::mutex mutex_;
  std::size_t bytes_ = 0;
  std::list<Entry> newest_first_;
  std::map<Hash, std::list<Entry>::iterator> by_key_;
};

}  // namespace lull::daemon
