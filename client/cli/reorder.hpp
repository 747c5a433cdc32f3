// Brings an array's bytes into the order that kernels expect.
#pragma once

#include <cstddef>
#include <span>

#include "client/cli/array.hpp"

namespace lull::cli {

// Reverses the bytes of each number of `width` bytes.
void swap_byte_order(std::span<std::byte> numbers, std::size_t width);

// Copies an array whose first axis varies fastest to one whose last axis does.
void fortran_to_c_order(const Layout& layout, const std::byte* from, std::byte* to);

}  // namespace lull::cli
