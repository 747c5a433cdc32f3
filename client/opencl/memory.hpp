#pragma once

#include <list>
#include <set>

#include "client/opencl/context.hpp"
#include "client/opencl/layout.hpp"

namespace lull::icd {

class Memory;

constexpr cl_mem_flags kernel_access_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

// All that never changes about a memory object.
struct MemoryTraits {
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags = 0;
  std::size_t size = 0;
  Layout layout;                      // in the program's memory
  std::byte* host_pointer = nullptr;  // for CL_MEM_USE_HOST_PTR
  Ref<Memory> parent;                 // the buffer that it lies in
  std::size_t offset = 0;
  cl_image_format format{};
  cl_image_desc shape{};
  std::vector<cl_mem_properties> properties;
};

// Where the content is.
struct Residence {
  // Once it is on its context's only device, it stays there, and nothing else here is needed.
  std::atomic<bool> may_move = false;
  std::mutex mutex;
  std::set<std::size_t> holders;
  const void* on_host = nullptr;                        // its first content, until a device has that
  std::unique_ptr<std::byte[]> parcel;                  // what that points to, unless it is the program's
  std::map<const remote::Queue*, remote::Job> writers;  // the last of each queue
};

struct Mapping {
  std::byte* address;
  Triple origin;
  Layout layout;
  bool writes;
  remote::Memory room;  // if it has some to itself
};

struct Mappings {
  std::mutex mutex;
  std::list<Mapping> open;
  remote::Memory room;  // for the whole object, once that has been worth it
};

// A buffer, a sub-buffer or an image.
class Memory : public Object<Memory, _cl_mem, Kind::memory, CL_INVALID_MEM_OBJECT> {
 public:
  // `content` may be null.
  Memory(Context& context, MemoryTraits traits, const void* content);
  static void destroy(Memory* self) noexcept;

  Context& context() const { return *context_; }
  const MemoryTraits& traits() const { return traits_; }
  const Layout& layout() const { return traits_.layout; }
  std::size_t size() const { return traits_.size; }
  bool is_buffer() const { return traits_.type == CL_MEM_OBJECT_BUFFER; }
  Memory& root() { return traits_.parent ? traits_.parent->root() : *this; }

  // Expires with the object. Kernels do not keep their arguments alive.
  std::weak_ptr<const void> life() const { return life_; }

  void check_alignment(const Device& device) const;
  void check_host_access(bool reads, bool writes) const;

  // While the content may move, these need the lock of the root's residence.
  const remote::Memory& on(std::size_t device) const { return copies_[device]; }
  void make_copy(std::size_t device);
  void upload(std::size_t device, const void* from);
  void download(std::size_t device, void* to);

  Residence& residence() { return residence_; }
  Mappings& mappings() { return mappings_; }
  Farewells<cl_mem>& farewells() { return farewells_; }

 private:
  const Ref<Context> context_;
  const MemoryTraits traits_;
  std::shared_ptr<const void> life_ = std::make_shared<char>();
  std::vector<remote::Memory> copies_;
  Residence residence_;
  Mappings mappings_;
  Farewells<cl_mem> farewells_;
};

// These refuse what the calls that make memory objects have in common.
void check_flags(cl_mem_flags flags);
void check_host_pointer(cl_mem_flags flags, const void* pointer);
std::vector<cl_mem_properties> checked_properties(const cl_mem_properties* list);
// The flags of an object that lies in `parent`.
cl_mem_flags inherit_flags(cl_mem_flags flags, const Memory& parent);

}  // namespace lull::icd
