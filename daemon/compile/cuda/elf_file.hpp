#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace lull::daemon::cuda {

// A 64-bit ELF file from a stranger. Whatever would lie out of bounds throws `compile_failed`.
class ElfFile {
 public:
  // Also checks the parts that lull does not read, because the driver's loader is not told the file's size.
  ElfFile(std::string_view bytes, std::string_view name);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const Elf64_Shdr& section(std::size_t index) const;
  std::string_view content(const Elf64_Shdr& section) const;
  std::string_view string_at(std::size_t table, std::size_t offset) const;

  std::string_view part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) const;

  template <class Record>
  Record read(std::string_view bytes, std::uint64_t offset = 0) const {
    Record record;
    std::memcpy(&record, part(bytes, offset, sizeof record).data(), sizeof record);
    return record;
  }

  template <class Record>
  std::vector<Record> read_all(std::string_view bytes) const {
    std::vector<Record> records;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Record))
      records.push_back(read<Record>(bytes, at));
    return records;
  }

  // Throws that the file is damaged, unless `holds`.
  void require(bool holds) const;

 private:
  void check_section(const Elf64_Shdr& checked) const;

  std::string_view bytes_;
  std::string_view name_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace lull::daemon::cuda
