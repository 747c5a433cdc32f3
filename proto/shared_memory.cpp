#include "proto/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "proto/fail.hpp"

namespace lull {
namespace {

// A peer that shrank the file after we mapped it would crash us with SIGBUS.
constexpr int required_seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

}  // namespace

SharedMemory SharedMemory::create(const char* name, std::size_t size) {
  Descriptor file(::memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ::ftruncate(file.get(), off_t(size)) || ::fcntl(file.get(), F_ADD_SEALS, required_seals))
    fail_with_errno("create shared memory", ErrorCode::out_of_memory);
  SharedMemory memory(file.get(), size);
  memory.descriptor_ = std::move(file);
  return memory;
}

SharedMemory SharedMemory::adopt(Descriptor descriptor, std::size_t least_size) {
  const int seals = ::fcntl(descriptor.get(), F_GET_SEALS);
  if (seals < 0 || (seals & required_seals) != required_seals)
    fail(ErrorCode::protocol, "shared memory must come as a memfd with the SHRINK, GROW and SEAL seals");
  struct stat status {};
  if (::fstat(descriptor.get(), &status)) fail_with_errno("inspect shared memory");
  if (std::size_t(status.st_size) < least_size)
    fail(ErrorCode::protocol, "shared memory of {} bytes is shorter than {}", status.st_size, least_size);
  return {descriptor.get(), std::size_t(status.st_size)};
}

SharedMemory::SharedMemory(int descriptor, std::size_t size) : mapping_(nullptr, Unmap{size}) {
  void* address = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                         MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor, 0);
  if (address == MAP_FAILED) fail_with_errno("map shared memory");
  mapping_.reset(static_cast<std::byte*>(address));
}

void SharedMemory::replace_with(SharedMemory other) {
  if (::mremap(other.data(), size(), size(), MREMAP_MAYMOVE | MREMAP_FIXED, data()) == MAP_FAILED)
    fail_with_errno("map shared memory");
  static_cast<void>(other.mapping_.release());
  descriptor_ = std::move(other.descriptor_);
}

void SharedMemory::unshare() { replace_with({-1, size()}); }

void SharedMemory::discard_from(std::size_t offset) {
  ::madvise(data() + offset, size() - offset, MADV_REMOVE);
  descriptor_ = {};
}

void SharedMemory::Unmap::operator()(std::byte* address) const { ::munmap(address, size); }

}  // namespace lull
