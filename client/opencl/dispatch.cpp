#include <string_view>

#include "client/opencl/entry.hpp"

namespace lull::icd {
namespace {

void* find_extension_function(const char* given) noexcept {
  const std::string_view name = given ? given : "";
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(dispatch_table.clGetPlatformIDs);
  if (name == "clCreateCommandQueueWithPropertiesKHR")
    return reinterpret_cast<void*>(dispatch_table.clCreateCommandQueueWithProperties);
  // Loaders ask for this one too.
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(dispatch_table.clGetPlatformInfo);
  return nullptr;
}

cl_icd_dispatch make_table() {
  cl_icd_dispatch table{};
  for (const auto add : {add_platform_calls, add_device_calls, add_context_calls, add_queue_calls,
                         add_event_calls, add_memory_calls, add_image_calls, add_sampler_calls,
                         add_transfer_calls, add_copy_calls, add_mapping_calls, add_program_calls,
                         add_build_calls, add_kernel_calls, add_launch_calls, add_absent_calls})
    add(table);
  table.clGetExtensionFunctionAddress = find_extension_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return is_a(Kind::platform, platform) ? find_extension_function(name) : nullptr;
  };
  return table;
}

}  // namespace

const cl_icd_dispatch dispatch_table = make_table();

}  // namespace lull::icd

// The stub's way in.
extern "C" [[gnu::visibility("default")]] void* lull_opencl_function(const char* name) {
  return lull::icd::find_extension_function(name);
}
