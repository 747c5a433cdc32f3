#include "daemon/compile/cuda/elf_file.hpp"

#include "proto/fail.hpp"

namespace lull::daemon::cuda {

ElfFile::ElfFile(std::string_view bytes, std::string_view name)
    : bytes_(bytes), name_(name), header_(read<Elf64_Ehdr>(bytes)) {
  require(header_.e_ident[EI_CLASS] == ELFCLASS64 && header_.e_ident[EI_DATA] == ELFDATA2LSB);
  require(header_.e_shentsize == sizeof(Elf64_Shdr) && header_.e_shnum > 0);
  require(header_.e_phentsize == sizeof(Elf64_Phdr) || header_.e_phnum == 0);
  sections_ = read_all<Elf64_Shdr>(part(bytes, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)));
  for (const Elf64_Shdr& each : sections_) check_section(each);
  for (const auto& segment :
       read_all<Elf64_Phdr>(part(bytes, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr))))
    part(bytes, segment.p_offset, segment.p_filesz);
}

void ElfFile::check_section(const Elf64_Shdr& checked) const {
  // Shared and global memory take no room in the file, and newer chips list them under types of NVIDIA's own.
  const std::string_view name = string_at(header_.e_shstrndx, checked.sh_name);
  const bool is_memory = name.find(".nv.shared") != name.npos || name.ends_with(".nv.global");
  if (checked.sh_type != SHT_NOBITS && !(checked.sh_type >= SHT_LOPROC && is_memory)) content(checked);

  const Elf64_Shdr& linked = section(checked.sh_link);
  const auto check_relocations = [&](const auto& relocations) {
    for (const auto& relocation : relocations)
      require(ELF64_R_SYM(relocation.r_info) < linked.sh_size / sizeof(Elf64_Sym) &&
              relocation.r_offset < section(checked.sh_info).sh_size);
  };
  if (checked.sh_type == SHT_REL) check_relocations(read_all<Elf64_Rel>(content(checked)));
  if (checked.sh_type == SHT_RELA) check_relocations(read_all<Elf64_Rela>(content(checked)));
  if (checked.sh_type != SHT_SYMTAB) return;
  for (const Elf64_Sym& symbol : read_all<Elf64_Sym>(content(checked))) {
    string_at(checked.sh_link, symbol.st_name);
    require(symbol.st_shndx < sections_.size() || symbol.st_shndx >= SHN_LORESERVE);
  }
}

const Elf64_Shdr& ElfFile::section(std::size_t index) const {
  require(index < sections_.size());
  return sections_[index];
}

std::string_view ElfFile::content(const Elf64_Shdr& section) const {
  return part(bytes_, section.sh_offset, section.sh_size);
}

std::string_view ElfFile::string_at(std::size_t table, std::size_t offset) const {
  const std::string_view strings = content(section(table));
  const std::size_t end = strings.find('\0', offset);
  require(end != strings.npos);
  return strings.substr(offset, end - offset);
}

std::string_view ElfFile::part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) const {
  require(offset <= bytes.size() && size <= bytes.size() - offset);
  return bytes.substr(offset, size);
}

void ElfFile::require(bool holds) const {
  if (!holds) fail(ErrorCode::compile_failed, "{} is truncated or damaged. Copy or compile it again", name_);
}

}  // namespace lull::daemon::cuda
