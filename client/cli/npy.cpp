#include "client/cli/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "client/cli/npy_dictionary.hpp"

namespace lull::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 20;
constexpr std::size_t data_alignment = 64;

struct NumpyType {
  std::string_view name;
  std::string_view code;
  Type type;
};

constexpr std::array<NumpyType, 14> numpy_types{{
    {"bool", "b1", type_of<bool>},
    {"int8", "i1", type_of<std::int8_t>},
    {"int16", "i2", type_of<std::int16_t>},
    {"int32", "i4", type_of<std::int32_t>},
    {"int64", "i8", type_of<std::int64_t>},
    {"uint8", "u1", type_of<std::uint8_t>},
    {"uint16", "u2", type_of<std::uint16_t>},
    {"uint32", "u4", type_of<std::uint32_t>},
    {"uint64", "u8", type_of<std::uint64_t>},
    {"float16", "f2", Type::number(Scalar::floating, 2)},
    {"float32", "f4", type_of<float>},
    {"float64", "f8", type_of<double>},
    {"complex64", "c8", Type::number(Scalar::floating, 4, 2)},
    {"complex128", "c16", Type::number(Scalar::floating, 8, 2)},
}};

template <class Field>
const NumpyType* find_type(Field NumpyType::*field, const Field& wanted) {
  const auto* found = std::ranges::find(numpy_types, wanted, field);
  return found == numpy_types.end() ? nullptr : found;
}

std::string read_text(InputFile& file, std::size_t size) {
  std::string text(size, '\0');
  file.read(std::as_writable_bytes(std::span(text)));
  return text;
}

std::string read_dictionary_text(InputFile& file) {
  if (file.remaining() < magic.size() || read_text(file, magic.size()) != magic)
    file.refuse("it is not a .npy file; save it with numpy.save, or give raw bytes another extension");
  const unsigned version = static_cast<unsigned char>(read_text(file, 2).front());
  if (version < 1 || version > 3)
    file.refuse(fmt::format("it has .npy version {}, and lull reads 1 to 3", version));
  std::uint32_t size = 0;
  file.read({reinterpret_cast<std::byte*>(&size), version == 1 ? 2U : 4U});
  if (size > max_header_bytes) file.refuse(fmt::format("its header claims an absurd {} bytes", size));
  return read_text(file, size);
}

Type element_type(const InputFile& file, std::string_view descr) {
  const auto code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  if (const NumpyType* known = find_type(&NumpyType::code, code)) return known->type;
  if (code.starts_with('O')) file.refuse("it holds Python objects; save an array of numbers");
  file.refuse(fmt::format("its type '{:.100}' is not one that kernels take; convert it with astype", descr));
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const auto dictionary = parse_npy_dictionary(read_dictionary_text(file));
  if (!dictionary) file.refuse("its .npy header is malformed");
  if (dictionary->is_structured)
    file.refuse("it is a structured array; save its fields apart, or as raw bytes with tofile");

  const Layout layout{element_type(file, dictionary->descr), dictionary->shape};
  const std::string shape = fmt::to_string(fmt::join(layout.axes, ", "));
  const auto bytes = size_in_bytes(layout);
  if (!bytes) file.refuse(fmt::format("its shape ({:.100}) is absurdly large", shape));
  if (*bytes != file.remaining())
    file.refuse(fmt::format("it is {}: its shape ({}) takes {} bytes, but {} follow the header",
                            *bytes > file.remaining() ? "truncated" : "too long", shape, *bytes,
                            file.remaining()));
  return {layout, dictionary->descr.starts_with('>'), dictionary->fortran_order};
}

Layout in_numpy_terms(Type element, Axes axes) {
  Type lane = Type::number(element.scalar, element.width);
  if (!find_type(&NumpyType::type, lane)) lane = type_of<std::uint8_t>;
  if (element.size > lane.size) axes.push_back(element.size / lane.size);
  return {lane, std::move(axes)};
}

std::string npy_header_for(const Layout& layout) {
  std::string text = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 find_type(&NumpyType::type, layout.element)->code,
                                 fmt::join(layout.axes, ", "), layout.axes.size() == 1 ? "," : "");
  const std::size_t unpadded = magic.size() + 4 + text.size() + 1;
  text.append(-unpadded % data_alignment, ' ');
  text += '\n';
  const std::array<char, 4> version_and_size{1, 0, char(text.size()), char(text.size() >> 8)};
  return fmt::format("{}{}{}", magic, fmt::join(version_and_size, ""), text);
}

std::optional<Type> type_with_numpy_name(std::string_view name) {
  const NumpyType* known = find_type(&NumpyType::name, name);
  return known ? std::optional(known->type) : std::nullopt;
}

}  // namespace lull::cli
