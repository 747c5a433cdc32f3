#include "client/cli/npy.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include "client/cli/reorder.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

using namespace cli;

void decode(std::string_view input) {
  const Descriptor memory(::memfd_create("array", MFD_CLOEXEC));
  require(::write(memory.get(), input.data(), input.size()) == std::ssize(input), "the file can be written");
  InputFile file(fmt::format("/proc/self/fd/{}", memory.get()));
  const NpyHeader header = read_npy_header(file);
  require(size_in_bytes(header.layout) == file.remaining(), "the data has the size that the header gives");

  std::vector<std::byte> data(file.remaining());
  std::vector<std::byte> rows(data.size());
  file.read(data);
  fortran_to_c_order(header.layout, data.data(), rows.data());
  swap_byte_order(rows, header.layout.element.width);
  npy_header_for(in_numpy_terms(header.layout.element, header.layout.axes));
}

Inputs seeds() {
  const std::string old_style = "{\"shape\": (2L, 1L), 'fortran_order': True, 'descr': '>c8'}";
  return {npy_header_for({type_of<float>, {2, 3}}) + std::string(24, 'x'),
          npy_header_for({type_of<bool>, {}}) + "x", npy_header_for({type_of<double>, {0, 1 << 30}}),
          "\x93NUMPY\2\1" + bytes_of(std::uint32_t(old_style.size())) + old_style + std::string(16, 'x')};
}

const Target target("npy", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
