#include "client/opencl/memory.hpp"

#include <bit>

#include "client/opencl/entry.hpp"

namespace lull::icd {
namespace {

constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_transfer(const remote::Job& job) {
  if (const cl_int status = job.status(); status < 0) refuse(status, "{}", job.reason());
}

}  // namespace

Memory::Memory(Context& context, MemoryTraits traits, const void* content)
    : context_(&context), traits_(std::move(traits)), copies_(context.devices().size()) {
  if (!context.has_several_devices()) make_copy(0);
  if (content && traits_.host_pointer) {
    // Real drivers read it at its first use, and some programs fill it only after making the object.
    residence_.on_host = content;
  } else if (content && context.has_several_devices()) {
    residence_.parcel = std::make_unique_for_overwrite<std::byte[]>(layout().bytes());
    residence_.on_host = std::memcpy(residence_.parcel.get(), content, layout().bytes());
  } else if (content) {
    upload(0, content);
  }
  residence_.may_move = context.has_several_devices() || residence_.on_host;
}

// Workers see to their own memory. But jobs may still use what it has on the host, which the program frees in
// its callback.
void Memory::destroy(Memory* self) noexcept {
  self->life_.reset();
  const auto end = [self] {
    self->farewells_.say(self);
    delete self;
  };
  if (self->farewells_.empty() && !self->mappings_.room && self->mappings_.open.empty()) return end();
  try {
    self->context_->run_when_idle(end);
  } catch (const std::exception&) {
    report_failure("the release of a memory object", nullptr);
  }
}

void Memory::check_alignment(const Device& device) const {
  if (traits_.offset && traits_.offset % device.limits().alignment)
    refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, "{} needs sub-buffers at multiples of {} bytes, not at {}",
           device.name(), device.limits().alignment, traits_.offset);
}

void Memory::check_host_access(bool reads, bool writes) const {
  if (reads && (traits_.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)))
    refuse(CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
  if (writes && (traits_.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
    refuse(CL_INVALID_OPERATION, "the memory object's flags forbid the host to write it");
}

void Memory::make_copy(std::size_t device) {
  remote::Memory& copy = copies_[device];
  if (copy) return;
  if (traits_.parent) traits_.parent->make_copy(device);
  const remote::Memory around = traits_.parent ? traits_.parent->on(device) : remote::Memory();
  if (!is_buffer())
    copy =
        remote::Memory::image(context_->worker(device), traits_.flags, traits_.format, traits_.shape, around);
  else if (around)
    copy = around.part(traits_.offset, traits_.size);
  else
    copy = remote::Memory::buffer(context_->worker(device), traits_.size);
}

void Memory::upload(std::size_t device, const void* from) {
  check_transfer(
      context_->own_stream(device).write({const_cast<void*>(from), layout().row_pitch, layout().slice_pitch},
                                         {on(device)}, layout().extent, true));
}

void Memory::download(std::size_t device, void* to) {
  check_transfer(context_->own_stream(device).read(
      {on(device)}, {to, layout().row_pitch, layout().slice_pitch}, layout().extent, true));
}

void check_flags(cl_mem_flags flags) {
  if (flags & ~(kernel_access_flags | host_access_flags | host_pointer_flags))
    refuse(CL_INVALID_VALUE, "{:#x} has bits that are no memory flags", flags);
  const bool has_two_homes =
      (flags & CL_MEM_USE_HOST_PTR) && (flags & host_pointer_flags) != CL_MEM_USE_HOST_PTR;
  if (has_two_homes || std::popcount(flags & kernel_access_flags) > 1 ||
      std::popcount(flags & host_access_flags) > 1)
    refuse(CL_INVALID_VALUE, "{:#x} has flags that exclude each other", flags);
}

void check_host_pointer(cl_mem_flags flags, const void* pointer) {
  const bool is_wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  if (is_wanted != (pointer != nullptr))
    refuse(CL_INVALID_HOST_PTR,
           "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only then");
}

std::vector<cl_mem_properties> checked_properties(const cl_mem_properties* list) {
  if (list && *list) refuse(CL_INVALID_PROPERTY, "{:#x} is no property of memory objects", *list);
  return copy_properties(list);
}

cl_mem_flags inherit_flags(cl_mem_flags flags, const Memory& parent) {
  check_flags(flags);
  if (flags & host_pointer_flags)
    refuse(CL_INVALID_VALUE, "the flags for a host pointer are the buffer's to give");
  const cl_mem_flags inherited = parent.traits().flags;
  const auto narrow = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags own = flags & group;
    const cl_mem_flags limit = inherited & group;
    if (own && limit && limit != widest && own != limit && own != narrowest)
      refuse(CL_INVALID_VALUE, "the flags {:#x} allow more than the buffer's {:#x}", flags, inherited);
    return own ? own : limit;
  };
  return narrow(kernel_access_flags, CL_MEM_READ_WRITE, 0) |
         narrow(host_access_flags, 0, CL_MEM_HOST_NO_ACCESS) | (inherited & host_pointer_flags);
}

}  // namespace lull::icd
