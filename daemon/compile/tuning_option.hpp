#pragma once

#include <algorithm>

#include "daemon/compile/compiler.hpp"
#include "daemon/compile/snapshot.hpp"

namespace lull::daemon {

// Fills in `block_ties`, with what `find` returns if the source asks for its block sizes to be tuned.
template <class Find>
void note_block_ties(Binary& binary, const Snapshot& source, Find find) {
  const bool asks = std::ranges::any_of(source.options, [](const std::string& option) {
    return option == "-DLULL_TUNE" || option == "-DLULL_TUNE=1";
  });
  binary.block_ties =
      asks ? find() : std::vector<std::string>(binary.kernels.size(), "it is not compiled with -DLULL_TUNE");
}

}  // namespace lull::daemon
