#include "client/opencl/masking.hpp"

#include <CL/cl_ext_lull.h>

#include <array>
#include <sstream>

#include "client/opencl/facts.hpp"

namespace lull::icd {
namespace {

using remote::Answers;

// Parts of the names of extensions and OpenCL C features that need entry points, flags, properties or kinds
// of object that lull lacks. The rest only add to the kernel language or to the queries.
constexpr std::array absent_parts{
    // Sharing with other interfaces and processes
    "sharing", "_gl_", "_egl_", "_d3d", "_dx9", "_va_api", "external_", "semaphore", "import_memory",
    "_win32",
    // Memory
    "svm", "unified_shared_memory", "host_ptr", "create_buffer", "content_size", "_mem_", "migrate_memobject",
    "initialize_memory", "bus_addressable", "copy_buffer_p2p", "buffer_device_address", "pinned_buffers",
    "_ssg", "protected_memory", "pipes",
    // Images
    "mipmap", "from_buffer", "image_requirements", "_yuv",
    // Programs and kernels
    "il_program", "spir", "assembly_program", "offline_devices", "subgroup", "suggested_local_work_size",
    "kernel_attribute", "motion_estimation", "accelerator", "cl_arm_printf", "device_enqueue",
    // Contexts and queues
    "command_buffer", "device_fission", "partition_by_names", "terminate_context", "driver_diagnostics",
    "queue_families", "thread_local", "job_slot", "scheduling_controls", "controlled_kernel_termination",
    "cl_img_", "cl_qcom_"};

constexpr std::array<std::string_view, 3> own_extensions{
    "cl_khr_create_command_queue", "cl_khr_throttle_hints", CL_LULL_QUEUE_WAIT_EXTENSION_NAME};

constexpr std::array<cl_uint, 21> zeroed{CL_DEVICE_SVM_CAPABILITIES,
                                         CL_DEVICE_PIPE_SUPPORT,
                                         CL_DEVICE_MAX_PIPE_ARGS,
                                         CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
                                         CL_DEVICE_PIPE_MAX_PACKET_SIZE,
                                         CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
                                         CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
                                         CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
                                         CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
                                         CL_DEVICE_MAX_ON_DEVICE_QUEUES,
                                         CL_DEVICE_MAX_ON_DEVICE_EVENTS,
                                         CL_DEVICE_MAX_NUM_SUB_GROUPS,
                                         CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
                                         CL_DEVICE_IMAGE_PITCH_ALIGNMENT,
                                         CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
                                         CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
                                         CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR,
                                         CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,
                                         CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
                                         CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
                                         CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL};

bool is_absent(std::string_view name) {
  return std::ranges::any_of(absent_parts, [&](const char* part) { return name.find(part) != name.npos; });
}

bool is_own(std::string_view name) { return std::ranges::count(own_extensions, name) != 0; }

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A query that the driver does not know stays unknown.
void replace(Answers& answers, cl_uint name, std::string bytes) {
  if (const auto found = answers.find(name); found != answers.end()) found->second = std::move(bytes);
}

void mask_words(Answers& answers, cl_uint name) {
  std::istringstream words(text_fact(answers, name));
  std::string kept;
  for (std::string word; words >> word;)
    if (!is_absent(word) && !is_own(word)) kept += word + ' ';
  for (const std::string_view own : own_extensions) kept.append(own).push_back(' ');
  kept.back() = '\0';
  answers[name] = kept;
}

void mask_versioned(Answers& answers, cl_uint name, std::span<const std::string_view> added) {
  if (!answers.contains(name)) return;
  const std::string& all = answers[name];
  std::string kept;
  for (std::size_t at = 0; at + sizeof(cl_name_version) <= all.size(); at += sizeof(cl_name_version))
    if (const char* entry = &all[at + offsetof(cl_name_version, name)]; !is_absent(entry) && !is_own(entry))
      kept.append(all, at, sizeof(cl_name_version));
  for (const std::string_view own : added) {
    cl_name_version entry{.version = CL_MAKE_VERSION(1, 0, 0)};
    own.copy(entry.name, own.size());
    kept += bytes_of(entry);
  }
  answers[name] = kept;
}

// OpenCL 2 requires shared virtual memory, pipes and device queues, which 3.0 made optional.
void step_down_from_2(Answers& answers, cl_uint name, std::string_view prefix) {
  std::string version = text_fact(answers, name);
  if (version.starts_with(prefix) && version.compare(prefix.size(), 2, "2.") == 0)
    answers[name] = version.replace(prefix.size(), 3, "1.2") + '\0';
}

}  // namespace

Answers mask_platform(Answers answers) {
  mask_words(answers, CL_PLATFORM_EXTENSIONS);
  mask_versioned(answers, CL_PLATFORM_EXTENSIONS_WITH_VERSION, own_extensions);
  step_down_from_2(answers, CL_PLATFORM_VERSION, "OpenCL ");
  return answers;
}

Answers mask_device(Answers answers) {
  mask_words(answers, CL_DEVICE_EXTENSIONS);
  mask_versioned(answers, CL_DEVICE_EXTENSIONS_WITH_VERSION, own_extensions);
  mask_versioned(answers, CL_DEVICE_OPENCL_C_FEATURES, {});
  step_down_from_2(answers, CL_DEVICE_VERSION, "OpenCL ");
  step_down_from_2(answers, CL_DEVICE_OPENCL_C_VERSION, "OpenCL C ");

  // Programs key their caches of binaries by this, and neither driver takes the other's.
  answers[CL_DRIVER_VERSION] = text_fact(answers, CL_DRIVER_VERSION) + " (lull " LULL_VERSION ")" + '\0';

  for (const cl_uint name : zeroed)
    if (answers.contains(name)) std::ranges::fill(answers[name], '\0');
  // NVIDIA's driver then answers with whatever was in its memory.
  if (!fact<cl_bool>(answers, CL_DEVICE_LUID_VALID_KHR))
    replace(answers, CL_DEVICE_LUID_KHR, std::string(CL_LUID_SIZE_KHR, '\0'));
  for (const cl_uint name : {CL_DEVICE_IL_VERSION, CL_DEVICE_BUILT_IN_KERNELS, CL_DEVICE_SPIR_VERSIONS})
    replace(answers, name, {'\0'});
  for (const cl_uint name : {CL_DEVICE_ILS_WITH_VERSION, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION})
    replace(answers, name, {});
  replace(answers, CL_DEVICE_EXECUTION_CAPABILITIES, bytes_of<cl_device_exec_capabilities>(CL_EXEC_KERNEL));
  return answers;
}

}  // namespace lull::icd
