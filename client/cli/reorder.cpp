#include "client/cli/reorder.hpp"

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstring>

namespace lull::cli {
namespace {

template <class Number>
void swap_each(std::span<std::byte> bytes) {
  for (Number& number : std::span(reinterpret_cast<Number*>(bytes.data()), bytes.size() / sizeof(Number)))
    boost::endian::endian_reverse_inplace(number);
}

struct Axis {
  std::size_t size;
  std::size_t from_stride;
  std::size_t to_stride;
};

template <std::size_t ElementBytes>
void copy_box(std::span<const Axis> box, const std::byte* from, std::byte* to) {
  const Axis outer = box.front();
  for (std::size_t index = 0; index < outer.size; ++index, from += outer.from_stride, to += outer.to_stride)
    if (box.size() == 1)
      std::memcpy(to, from, ElementBytes);
    else
      copy_box<ElementBytes>(box.subspan(1), from, to);
}

// Halves the longest axis until both sides of the copy fit in the cache.
template <std::size_t ElementBytes>
void copy_in_halves(std::span<Axis> box, std::size_t elements, const std::byte* from, std::byte* to) {
  constexpr std::size_t cached_elements = 1024;
  if (elements <= cached_elements) return copy_box<ElementBytes>(box, from, to);
  Axis& longest = *std::ranges::max_element(box, {}, &Axis::size);
  const std::size_t whole = longest.size;
  const std::size_t half = whole / 2;
  longest.size = half;
  copy_in_halves<ElementBytes>(box, elements / whole * half, from, to);
  longest.size = whole - half;
  copy_in_halves<ElementBytes>(box, elements / whole * (whole - half), from + half * longest.from_stride,
                               to + half * longest.to_stride);
  longest.size = whole;
}

}  // namespace

void swap_byte_order(std::span<std::byte> numbers, std::size_t width) {
  if (width == 2) swap_each<std::uint16_t>(numbers);
  if (width == 4) swap_each<std::uint32_t>(numbers);
  if (width == 8) swap_each<std::uint64_t>(numbers);
}

void fortran_to_c_order(const Layout& layout, const std::byte* from, std::byte* to) {
  const std::size_t element_bytes = layout.element.size;
  const std::size_t bytes = size_in_bytes(layout).value();
  if (bytes == 0) return;

  std::vector<Axis> box;
  std::size_t from_stride = element_bytes;
  for (const std::size_t size : layout.axes) {
    box.push_back({size, from_stride, bytes / from_stride / size * element_bytes});
    from_stride *= size;
  }
  if (box.empty()) box.push_back({.size = 1});

  constexpr std::array by_element_size{copy_in_halves<1>, copy_in_halves<2>, copy_in_halves<4>,
                                       copy_in_halves<8>, copy_in_halves<16>};
  by_element_size.at(std::countr_zero(element_bytes))(box, bytes / element_bytes, from, to);
}

}  // namespace lull::cli
