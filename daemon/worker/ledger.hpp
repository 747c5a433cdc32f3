#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>

#include "daemon/settings/settings.hpp"
#include "proto/records.hpp"

namespace lull::daemon {

// Keeps one client's regions within its limits. Any thread may call it.
class Ledger {
 public:
  enum class Kind : std::uint8_t { pinned, device };

  explicit Ledger(const Settings& settings)
      : limits_{settings.most_pinned_bytes, settings.most_device_bytes} {}

  // Calls `make` if there is room, and otherwise throws `out_of_memory`. It replaces a region of that id.
  void enter(RegionId region, Kind kind, std::uint64_t bytes, const std::function<void()>& make);
  void strike(RegionId region);

 private:
  struct Entry {
    std::size_t account;
    std::uint64_t bytes;
  };

  const std::array<std::uint64_t, 2> limits_;
  std::mutex mutex_;
  std::array<std::uint64_t, 2> totals_{};
  std::multimap<RegionId, Entry> entries_;
};

}  // namespace lull::daemon
