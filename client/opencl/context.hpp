#pragma once

#include "client/opencl/background.hpp"
#include "client/opencl/device.hpp"
#include "client/opencl/farewells.hpp"
#include "client/opencl/remote/queue.hpp"

namespace lull::icd {

// Exists only in the client. Each of its devices has a worker, reached at first use, and is known to the
// context's objects by its index.
class Context : public Object<Context, _cl_context, Kind::context, CL_INVALID_CONTEXT> {
 public:
  using Listener = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener,
          void* listener_data);
  ~Context();

  const std::vector<Ref<Device>>& devices() const { return devices_; }
  bool has_several_devices() const { return devices_.size() > 1; }
  std::size_t index_of(cl_device_id device) const;
  const std::vector<cl_context_properties>& properties() const { return properties_; }

  template <class Predicate>
  bool any_device(Predicate predicate) const {
    return std::ranges::any_of(devices_, [&](const Ref<Device>& device) { return predicate(*device); });
  }
  void require_images() const;

  // These may block for an exchange with a worker.
  const remote::Device& worker(std::size_t device);
  std::shared_ptr<remote::Queue> open_stream(std::size_t device, const remote::QueueOptions& options);
  // For the transfers that no command asks for.
  remote::Queue& own_stream(std::size_t device);
  const std::vector<cl_image_format>& image_formats(cl_mem_flags access, cl_mem_object_type type);

  // Runs `task` once all jobs that are now in the context's streams have ended: at once, if they have.
  void run_when_idle(Task task);

  void tell(const std::string& error) const;

  // Guards the held commands of its queues, and the events that these wait for.
  std::mutex& graph() { return graph_; }
  Farewells<cl_context>& farewells() { return farewells_; }

 private:
  struct Link {
    std::recursive_mutex mutex;
    std::shared_ptr<const remote::Device> worker;
    std::unique_ptr<remote::Queue> own_stream;
  };

  const std::vector<Ref<Device>> devices_;
  const std::vector<cl_context_properties> properties_;
  const Listener listener_;
  void* const listener_data_;
  std::vector<Link> links_;
  std::mutex graph_;
  Farewells<cl_context> farewells_;

  std::mutex streams_mutex_;
  std::vector<std::weak_ptr<remote::Queue>> streams_;

  std::mutex formats_mutex_;
  std::map<std::pair<cl_mem_flags, cl_mem_object_type>, std::vector<cl_image_format>> formats_;
};

// The object, if it belongs to `context`.
template <class T>
T& checked_in(const Context& context, Handle* handle, cl_int code = T::invalid) {
  T& object = checked<T>(handle, code);
  if (&object.context() != &context) refuse(CL_INVALID_CONTEXT, "the objects belong to different contexts");
  return object;
}

}  // namespace lull::icd
