#pragma once

#include <optional>

#include "client/opencl/context.hpp"

namespace lull::icd {

// The largest group, and the most local memory for its arguments, that a kernel is known to take.
struct Capacity {
  std::atomic<std::size_t> group = 0;
  std::atomic<cl_ulong> local_bytes = 0;
};

// What a program is on one device.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::optional<std::string> options;
  std::string log;
  std::shared_ptr<const std::string> given_binary;
  std::shared_ptr<const remote::Program> program;
  std::shared_ptr<Capacity[]> capacities;  // of its kernels

  bool has_option(std::string_view option) const {
    return options && options->find(option) != std::string::npos;
  }
  bool is_executable() const { return program && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE; }
};

class Program : public Object<Program, _cl_program, Kind::program, CL_INVALID_PROGRAM> {
 public:
  using Make = std::function<remote::Built(const remote::Device& worker, std::size_t device,
                                           std::string_view options)>;

  // Keeps an executable program from being built again.
  class Attachment {
   public:
    explicit Attachment(Program& program);
    Attachment(const Attachment& other) : Attachment(*other.program_) {}
    ~Attachment() { --program_->attachments_; }

    Program& program() const { return *program_; }
    const Build& on(std::size_t device) const { return program_->builds_[device]; }
    // Of the first device that has an executable.
    const std::vector<remote::KernelDescription>& kernels() const { return *kernels_; }

   private:
    const Ref<Program> program_;
    const std::vector<remote::KernelDescription>* kernels_;
  };

  // `given` is empty, or has a binary for each of `devices`.
  Program(Context& context, std::vector<std::size_t> devices, std::optional<std::string> source = {},
          std::span<const Build> given = {});

  Context& context() const { return *context_; }
  const std::optional<std::string>& source() const { return source_; }
  Build on(std::size_t device) const;
  // Those that are associated with it.
  const std::vector<std::size_t>& devices() const { return devices_; }
  std::size_t index_of(cl_device_id device) const;

  // Builds, compiles or links for each device, and returns the first failure.
  std::optional<Refusal> rebuild(std::span<const std::size_t> devices, const char* options, const Make& make);

 private:
  const Ref<Context> context_;
  const std::optional<std::string> source_;
  const std::vector<std::size_t> devices_;

  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  bool is_building_ = false;
  std::atomic<std::size_t> attachments_ = 0;
};

// The indices of the devices, each once, or of all the context's if there are none.
std::vector<std::size_t> indices_of(const Context& context, cl_uint count, const cl_device_id* devices);

}  // namespace lull::icd
