#include "tests/groups/footprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "proto/files.hpp"

namespace lull::test {
namespace {

std::string proc_file(pid_t process, std::string_view name) {
  return read_file(fmt::format("/proc/{}/{}", process, name), SIZE_MAX);
}

struct Mapping {
  long bytes;
  std::string inode;
};

std::vector<Mapping> memfd_mappings(pid_t process, const std::string& name) {
  std::vector<Mapping> mappings;
  std::istringstream maps(proc_file(process, "maps"));
  for (std::string line; std::getline(maps, line);) {
    if (line.find("memfd:" + name) == line.npos) continue;
    long begin = 0;
    long end = 0;
    char dash = 0;
    std::string ignored;
    std::string inode;
    std::istringstream(line) >> std::hex >> begin >> dash >> end >> ignored >> ignored >> ignored >> inode;
    mappings.push_back({end - begin, inode});
  }
  return mappings;
}

}  // namespace

Footprint footprint_of(pid_t process) {
  const std::string status = proc_file(process, "status");
  const auto field = [&](std::string_view name) {
    const std::size_t at = status.find(name);
    return at == status.npos ? 0 : std::stol(status.substr(at + name.size()));
  };
  long shared_bytes = 0;
  for (const Mapping& mapping : memfd_mappings(process, "lull-")) shared_bytes += mapping.bytes;
  return {.private_kib = field("VmRSS:") - field("RssFile:") - field("RssShmem:"),
          .shared_kib = shared_bytes / 1024,
          .mappings = std::ranges::count(proc_file(process, "maps"), '\n'),
          .descriptors =
              std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", process)), {}),
          .threads = field("Threads:")};
}

std::set<std::string> memfds_of(pid_t process, const std::string& name) {
  std::set<std::string> inodes;
  for (const Mapping& mapping : memfd_mappings(process, name)) inodes.insert(mapping.inode);
  return inodes;
}

}  // namespace lull::test
