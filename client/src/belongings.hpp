#pragma once

#include <map>
#include <optional>
#include <vector>

#include "proto/descriptor.hpp"
#include "proto/lull.pb.h"
#include "proto/records.hpp"

namespace lull::detail {

// The requests that would give a new worker all that the present one holds for this client.
class Belongings {
 public:
  // In the order in which a worker needs them.
  enum class Kind { region, program, printout, queue };
  using Key = std::pair<Kind, std::uint32_t>;

  struct Parcel {
    Key key;
    wire::Request request;
    Descriptor descriptor;
  };

  // Of a request that has succeeded. Its descriptor stays open until it is released. `key` names what one of
  // the OpenCL driver's has made.
  void note(const wire::Request& request, int descriptor, std::optional<Key> key, wire::Reply& reply,
            Descriptor passed);
  void note_release(const wire::Request& request);

  // The first one if there is no `former`.
  std::optional<Parcel> after(std::optional<Key> former) const;

  // Device memory whose content ends with the worker.
  std::vector<Place> mortal_regions() const;

 private:
  struct Entry {
    wire::Request request;
    int descriptor = -1;
    Descriptor deed;
  };

  std::map<Key, Entry> entries_;
};

}  // namespace lull::detail
