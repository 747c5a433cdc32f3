#include "daemon/compile/cuda/cubin.hpp"

#include <algorithm>
#include <map>

#include "daemon/compile/cuda/elf_file.hpp"
#include "daemon/compile/cuda/machine_parameter.hpp"
#include "daemon/compile/cuda/mangled_names.hpp"
#include "proto/fail.hpp"

namespace lull::daemon::cuda {
namespace {

// In a symbol's `st_other`.
constexpr unsigned entry_flag = 0x10;

// The section `.nv.info.SYMBOL` is a run of these.
struct Attribute {
  static constexpr std::uint8_t sized_format = 4;  // `value` counts bytes that follow
  static constexpr std::uint8_t parameter = 0x17;
  static constexpr std::uint8_t large_parameter = 0x45;  // of a kernel with over 4 KiB of them

  std::uint8_t format;
  std::uint8_t id;
  std::uint16_t value;
};

struct ParameterRecord {
  std::uint32_t unused;
  std::uint16_t position;
  std::uint16_t offset;
  std::uint32_t size_and_flags;
};

void check_is_cubin(std::string_view image, std::string_view name, int chip) {
  const std::uint16_t machine = EM_CUDA;
  const std::size_t at = offsetof(Elf64_Ehdr, e_machine);
  const bool is_foreign =
      image.size() >= at + sizeof machine && std::memcmp(&image[at], &machine, sizeof machine) != 0;
  if (!image.starts_with(ELFMAG) || is_foreign)
    fail(ErrorCode::compile_failed, "{} is not a cubin. Make one with `nvcc -cubin -arch=sm_{}`", name, chip);
}

void check_runs_on(const Elf64_Ehdr& header, std::string_view name, int chip) {
  const bool has_newer_flags = header.e_ident[EI_ABIVERSION] >= 8;
  const int target = int(header.e_flags >> (has_newer_flags ? 8 : 0)) & 0xff;
  if (target / 10 != chip / 10 || target > chip)
    fail(ErrorCode::compile_failed,
         "{0} is compiled for sm_{1}, but the device is sm_{2}. Compile it with -arch=sm_{2}", name, target,
         chip);
  if (header.e_type != ET_EXEC)
    fail(ErrorCode::compile_failed, "{} is not linked. Compile it without -rdc, or link it with nvlink",
         name);
}

std::vector<Parameter> read_parameters(const ElfFile& file, std::string_view attributes) {
  std::map<std::size_t, std::size_t> sizes;
  for (std::size_t at = 0; at < attributes.size();) {
    const auto attribute = file.read<Attribute>(attributes, at);
    const std::string_view payload = file.part(
        attributes, at + sizeof attribute, attribute.format == Attribute::sized_format ? attribute.value : 0);
    at += sizeof attribute + payload.size();
    if (attribute.id != Attribute::parameter && attribute.id != Attribute::large_parameter) continue;
    const auto record = file.read<ParameterRecord>(payload);
    sizes[record.position] =
        attribute.id == Attribute::parameter ? record.size_and_flags >> 18 : record.size_and_flags & 0xffff;
  }

  std::vector<Parameter> parameters;
  for (const auto& [position, size] : sizes) {
    file.require(position == parameters.size() && size > 0);
    parameters.push_back(machine_parameter(Scalar::untyped, size));
  }
  return parameters;
}

}  // namespace

std::vector<Signature> read_cubin_signatures(std::string_view image, std::string_view name,
                                             int compute_capability) {
  check_is_cubin(image, name, compute_capability);
  const ElfFile file(image, name);
  check_runs_on(file.header(), name, compute_capability);

  std::map<std::string_view, const Elf64_Shdr*> sections;
  for (const Elf64_Shdr& section : file.sections())
    sections[file.string_at(file.header().e_shstrndx, section.sh_name)] = &section;
  const auto named = [&](const std::string& section) {
    file.require(sections.contains(section));
    return *sections[section];
  };

  std::vector<Signature> kernels;
  const Elf64_Shdr symbols = named(".symtab");
  for (const Elf64_Sym& symbol : file.read_all<Elf64_Sym>(file.content(symbols))) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & entry_flag) ||
        symbol.st_shndx == SHN_UNDEF)
      continue;
    Signature& kernel = kernels.emplace_back();
    kernel.symbol = file.string_at(symbols.sh_link, symbol.st_name);
    kernel.parameters = read_parameters(file, file.content(named(".nv.info." + kernel.symbol)));
    apply_symbol(kernel);
  }
  return kernels;
}

bool cubin_keeps_state(std::string_view image) {
  // The compiler keeps strings and tables of its own among the variables, and no kernel writes those.
  constexpr std::array constants{"$str", "__cudart_", "__unnamed_", "__const_$", "__const."};
  const ElfFile file(image, "the program");
  for (const Elf64_Shdr& table : file.sections()) {
    if (table.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : file.read_all<Elf64_Sym>(file.content(table))) {
      const std::string_view name = file.string_at(table.sh_link, symbol.st_name);
      if (name == "malloc") return true;
      if (!symbol.st_size || symbol.st_shndx >= SHN_LORESERVE) continue;
      const std::string_view home =
          file.string_at(file.header().e_shstrndx, file.section(symbol.st_shndx).sh_name);
      if (home.starts_with(".nv.global") &&
          std::ranges::none_of(constants, [&](const char* start) { return name.starts_with(start); }))
        return true;
    }
  }
  return false;
}

}  // namespace lull::daemon::cuda
