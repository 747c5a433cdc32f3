#include "client/cli/array_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "client/cli/npy.hpp"
#include "client/cli/reorder.hpp"

namespace lull::cli {
namespace {

Array read_raw(const Client& client, InputFile& file, Type element) {
  const std::uint64_t bytes = file.remaining();
  Array array{in_numpy_terms(element, {bytes / std::max(element.size, 1U)}),
              client.host_array(Type::bytes(1), bytes)};
  file.read(array.bytes());
  return array;
}

// The library sees no shape, and would take four rows of three for three padded vectors.
void refuse_missing_padding(const InputFile& file, const Axes& axes, const Parameter& parameter) {
  const Type wanted = parameter.type;
  const bool is_padded = wanted.lanes > 1 && wanted.size > wanted.width * wanted.lanes;
  if (is_padded && axes.size() > 1 && axes.back() == wanted.lanes)
    file.refuse(fmt::format("its rows hold {} numbers, but an element of '{}' takes the room of {}; pad them",
                            axes.back(), parameter.name, wanted.size / wanted.width));
}

Array read_npy(const Client& client, InputFile& file, const Parameter& parameter) {
  const NpyHeader header = read_npy_header(file);
  refuse_missing_padding(file, header.layout.axes, parameter);
  const Type element = header.layout.element;
  const std::uint64_t bytes = file.remaining();
  Array array{header.layout, client.host_array(element, bytes / element.size)};
  if (header.is_fortran_order) {
    const auto columns = std::make_unique_for_overwrite<std::byte[]>(bytes);
    file.read({columns.get(), bytes});
    fortran_to_c_order(header.layout, columns.get(), array.bytes().data());
  } else {
    file.read(array.bytes());
  }
  if (header.is_big_endian) swap_byte_order(array.bytes(), element.width);
  return array;
}

}  // namespace

Array read_array(const Client& client, const std::filesystem::path& path, const Parameter& parameter) {
  const FileFormat format = format_of(path);
  InputFile file(path);
  return format == FileFormat::npy ? read_npy(client, file, parameter)
                                   : read_raw(client, file, parameter.type);
}

}  // namespace lull::cli
