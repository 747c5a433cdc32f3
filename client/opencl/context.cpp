#include "client/opencl/context.hpp"

#include "client/opencl/entry.hpp"
#include "client/opencl/image_format.hpp"
#include "client/opencl/platform.hpp"

namespace lull::icd {
namespace {

// Null if they name none.
Platform* platform_in(const std::vector<cl_context_properties>& properties) {
  Platform* platform = nullptr;
  for_each_property(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    if (name == CL_CONTEXT_PLATFORM)
      platform = &checked<Platform>(reinterpret_cast<cl_platform_id>(value));
    else if (name != CL_CONTEXT_INTEROP_USER_SYNC || (value != CL_TRUE && value != CL_FALSE))
      refuse(CL_INVALID_PROPERTY, "lull does not take {:#x} for context property {:#x}", value, name);
  });
  return platform;
}

cl_context create_context(const cl_context_properties* list, cl_uint count, const cl_device_id* handles,
                          Context::Listener listener, void* data) {
  std::vector<cl_context_properties> properties = copy_properties(list);
  const Platform* platform = platform_in(properties);
  if (!handles || count == 0) refuse(CL_INVALID_VALUE, "there are no devices");
  if (!listener && data) refuse(CL_INVALID_VALUE, "there is user data but no callback");

  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : std::span(handles, count)) {
    Device& device = checked<Device>(handle);
    if (!platform) platform = &device.platform();
    if (platform != &device.platform()) refuse(CL_INVALID_DEVICE, "{} is of another platform", device.name());
    if (!device.fact<cl_bool>(CL_DEVICE_AVAILABLE))
      refuse(CL_DEVICE_NOT_AVAILABLE, "{} is not available", device.name());
    if (!std::ranges::count(devices, Ref(&device))) devices.emplace_back(&device);
  }
  return make<Context>(std::move(devices), std::move(properties), listener, data)->retain();
}

cl_context create_context_from_type(const cl_context_properties* list, cl_device_type type,
                                    Context::Listener listener, void* data) {
  const std::vector<Device*> devices = Platform::named(platform_in(copy_properties(list))).devices_of(type);
  const std::vector<cl_device_id> handles(devices.begin(), devices.end());
  return create_context(list, handles.size(), handles.data(), listener, data);
}

void get_context_info(cl_context handle, cl_context_info name, size_t room, void* to, size_t* size) {
  const Context& context = checked<Context>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return answer.value<cl_uint>(context.references());
    case CL_CONTEXT_NUM_DEVICES:
      return answer.value<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES: {
      std::vector<cl_device_id> handles;
      for (const Ref<Device>& device : context.devices()) handles.push_back(device.get());
      return answer.list(handles);
    }
    case CL_CONTEXT_PROPERTIES:
      return answer.list(context.properties());
    default:
      refuse_query(name);
  }
}

void set_destructor_callback(cl_context context, Farewells<cl_context>::Function function, void* data) {
  checked<Context>(context).farewells().add(function, data);
}

void run_after_all(std::vector<Turn> turns, Task task) {
  while (!turns.empty() && turns.back().job.status() <= CL_COMPLETE) turns.pop_back();
  if (turns.empty()) return task();
  const Turn last = turns.back();
  run_when_ended(last, [turns = std::move(turns), task = std::move(task)] { run_after_all(turns, task); });
}

}  // namespace

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
                 Listener listener, void* listener_data)
    : devices_(std::move(devices)),
      properties_(std::move(properties)),
      listener_(listener),
      listener_data_(listener_data),
      links_(devices_.size()) {}

Context::~Context() { farewells_.say(this); }

std::size_t Context::index_of(cl_device_id device) const {
  for (std::size_t index = 0; index < devices_.size(); ++index)
    if (devices_[index].get() == device) return index;
  refuse(CL_INVALID_DEVICE, "{} is not in this context", checked<Device>(device).name());
}

void Context::require_images() const {
  if (!any_device([](const Device& device) { return device.fact<cl_bool>(CL_DEVICE_IMAGE_SUPPORT); }))
    refuse(CL_INVALID_OPERATION, "no device of this context supports images");
}

const remote::Device& Context::worker(std::size_t device) {
  Link& link = links_[device];
  const std::scoped_lock lock(link.mutex);
  if (!link.worker) link.worker = devices_[device]->connect();
  return *link.worker;
}

std::shared_ptr<remote::Queue> Context::open_stream(std::size_t device, const remote::QueueOptions& options) {
  auto stream = std::make_shared<remote::Queue>(worker(device), options);
  const std::scoped_lock lock(streams_mutex_);
  std::erase_if(streams_, [](const auto& older) { return older.expired(); });
  streams_.push_back(stream);
  return stream;
}

remote::Queue& Context::own_stream(std::size_t device) {
  Link& link = links_[device];
  const std::scoped_lock lock(link.mutex);
  if (!link.own_stream)
    link.own_stream = std::make_unique<remote::Queue>(
        worker(device), remote::QueueOptions{.wait = worker(device).default_wait()});
  return *link.own_stream;
}

const std::vector<cl_image_format>& Context::image_formats(cl_mem_flags access, cl_mem_object_type type) {
  const std::scoped_lock lock(formats_mutex_);
  if (const auto known = formats_.find({access, type}); known != formats_.end()) return known->second;
  std::vector<cl_image_format> all;
  for (std::size_t device = 0; device < devices_.size(); ++device)
    if (devices_[device]->fact<cl_bool>(CL_DEVICE_IMAGE_SUPPORT))
      for (const cl_image_format& format : worker(device).image_formats(access, type))
        if (pixel_bytes(format) && !is_among(all, format)) all.push_back(format);
  return formats_[{access, type}] = std::move(all);
}

void Context::run_when_idle(Task task) {
  std::vector<Turn> turns;
  {
    const std::scoped_lock lock(streams_mutex_);
    for (const auto& entry : streams_)
      if (const auto stream = entry.lock()) turns.push_back(end_of(*stream));
  }
  run_after_all(std::move(turns), std::move(task));
}

void Context::tell(const std::string& error) const {
  // A program that has let go of the context may have freed the listener's data.
  if (listener_ && references()) listener_(error.c_str(), nullptr, 0, listener_data_);
}

void add_context_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateContext, create_context);
  LULL_ENTRY(clCreateContextFromType, create_context_from_type);
  LULL_ENTRY(clRetainContext, retain_object<Context, cl_context>);
  LULL_ENTRY(clReleaseContext, release_object<Context, cl_context>);
  LULL_ENTRY(clGetContextInfo, get_context_info);
  LULL_ENTRY(clSetContextDestructorCallback, set_destructor_callback);
}

}  // namespace lull::icd
