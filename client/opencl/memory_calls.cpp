#include "client/opencl/entry.hpp"
#include "client/opencl/memory.hpp"

namespace lull::icd {
namespace {

cl_mem create_buffer_with(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                          size_t size, void* pointer) {
  Context& context = checked<Context>(handle);
  MemoryTraits traits{
      .flags = flags ? flags : CL_MEM_READ_WRITE,
      .size = size,
      .layout = Layout::of(1, {size, 1, 1}),
      .host_pointer = flags & CL_MEM_USE_HOST_PTR ? static_cast<std::byte*>(pointer) : nullptr,
      .properties = checked_properties(properties)};
  check_flags(flags);
  const auto takes_it = [&](const Device& device) { return size <= device.limits().largest_buffer; };
  if (size == 0 || !context.any_device(takes_it))
    refuse(CL_INVALID_BUFFER_SIZE, "{} bytes is not between 1 and CL_DEVICE_MAX_MEM_ALLOC_SIZE", size);
  check_host_pointer(flags, pointer);
  return make<Memory>(context, std::move(traits), pointer)->retain();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* pointer) {
  return create_buffer_with(context, nullptr, flags, size, pointer);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* details) {
  Memory& parent = checked<Memory>(handle);
  if (!parent.is_buffer() || parent.traits().parent)
    refuse(CL_INVALID_MEM_OBJECT, "it is an image or a sub-buffer");
  flags = inherit_flags(flags, parent);
  if (type != CL_BUFFER_CREATE_TYPE_REGION || !details) refuse(CL_INVALID_VALUE, "there is no region");
  const auto region = *static_cast<const cl_buffer_region*>(details);
  if (region.size == 0) refuse(CL_INVALID_BUFFER_SIZE, "the region is empty");
  check_range(region.origin, region.size, parent.size());
  Context& context = parent.context();
  if (!context.any_device(
          [&](const Device& device) { return region.origin % device.limits().alignment == 0; }))
    refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, "{} is no multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN",
           region.origin);

  std::byte* const pointer = parent.traits().host_pointer;
  MemoryTraits traits{.flags = flags,
                      .size = region.size,
                      .layout = Layout::of(1, {region.size, 1, 1}),
                      .host_pointer = pointer ? pointer + region.origin : nullptr,
                      .parent = &parent,
                      .offset = region.origin};
  return make<Memory>(context, std::move(traits), nullptr)->retain();
}

void get_memory_info(cl_mem handle, cl_mem_info name, size_t room, void* to, size_t* size) {
  Memory& memory = checked<Memory>(handle);
  const MemoryTraits& traits = memory.traits();
  const Answer answer(room, to, size);
  switch (name) {
    case CL_MEM_TYPE:
      return answer.value<cl_mem_object_type>(traits.type);
    case CL_MEM_FLAGS:
      return answer.value<cl_mem_flags>(traits.flags);
    case CL_MEM_SIZE:
      return answer.value<size_t>(traits.size);
    case CL_MEM_HOST_PTR:
      return answer.value<void*>(traits.host_pointer);
    case CL_MEM_MAP_COUNT: {
      const std::scoped_lock lock(memory.mappings().mutex);
      return answer.value<cl_uint>(memory.mappings().open.size());
    }
    case CL_MEM_REFERENCE_COUNT:
      return answer.value<cl_uint>(memory.references());
    case CL_MEM_CONTEXT:
      return answer.value<cl_context>(&memory.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return answer.value<cl_mem>(traits.parent.get());
    case CL_MEM_OFFSET:
      return answer.value<size_t>(traits.offset);
    case CL_MEM_USES_SVM_POINTER:
      return answer.value<cl_bool>(CL_FALSE);
    case CL_MEM_PROPERTIES:
      return answer.list(traits.properties);
    default:
      refuse_query(name);
  }
}

void set_destructor_callback(cl_mem memory, Farewells<cl_mem>::Function function, void* data) {
  checked<Memory>(memory).farewells().add(function, data);
}

}  // namespace

void add_memory_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateBuffer, create_buffer);
  LULL_ENTRY(clCreateBufferWithProperties, create_buffer_with);
  LULL_ENTRY(clCreateSubBuffer, create_sub_buffer);
  LULL_ENTRY(clRetainMemObject, retain_object<Memory, cl_mem>);
  LULL_ENTRY(clReleaseMemObject, release_object<Memory, cl_mem>);
  LULL_ENTRY(clGetMemObjectInfo, get_memory_info);
  LULL_ENTRY(clSetMemObjectDestructorCallback, set_destructor_callback);
}

}  // namespace lull::icd
