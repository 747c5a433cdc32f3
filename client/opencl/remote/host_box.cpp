#include "client/opencl/remote/host_box.hpp"

#include <cstring>

#include "client/src/transfer.hpp"

namespace lull::remote {

void copy_box(detail::Core& core, const HostBox& from, const HostBox& to) {
  if (from.layout.is_tight() && to.layout.is_tight())
    return detail::copy_on_host(core, to.address, from.address, to.layout.bytes());
  const Triple& extent = to.layout.extent;
  for (std::size_t z = 0; z < extent[2]; ++z)
    for (std::size_t y = 0; y < extent[1]; ++y)
      std::memmove(to.address + to.layout.offset_of({0, y, z}),
                   from.address + from.layout.offset_of({0, y, z}), extent[0]);
}

}  // namespace lull::remote
