#pragma once

#include <memory>

#include "daemon/schedule/parts.hpp"
#include "daemon/supervisor/berth.hpp"

namespace lull::daemon {

// How many of the device's parts make at least `units`. Throws `invalid_argument` if it has not that many.
std::uint32_t parts_for(const wire::Device& device, std::uint32_t units);

// Sees to it that no two clients have the same compute units.
class Allotments {
 public:
  struct Share {
    Berth berth;
    Parts parts;
  };

  // The units are free again when the answer is dropped. Throws `out_of_memory` if others have too many.
  std::shared_ptr<const Share> take(const Berth& berth, std::uint32_t units) const;

 private:
  mutable std::vector<std::weak_ptr<const Share>> shares_;
};

}  // namespace lull::daemon
