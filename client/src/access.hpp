// How the library makes and opens its public handles.
#pragma once

#include "client/src/allocation.hpp"
#include "proto/launch_record.hpp"
#include "proto/source.hpp"

namespace lull::detail {

struct LoadedKernel {
  KernelLayout layout;
  Session& session;
};

struct LoadedProgram {
  LoadedProgram(std::shared_ptr<Core> core, const Source& source);
  LoadedProgram(const LoadedProgram&) = delete;
  ~LoadedProgram();

  const std::shared_ptr<Core> core;
  Session& session;
  std::shared_ptr<void> unloading;  // unloads it when the last copy is gone
  std::vector<LoadedKernel> kernels;
  std::string log;
};

struct Access {
  static Client client(std::shared_ptr<Core> core) {
    Client client;
    client.core_ = std::move(core);
    return client;
  }

  static Program program(std::shared_ptr<const LoadedProgram> loaded) {
    Program program;
    program.loaded_ = std::move(loaded);
    return program;
  }

  static Kernel kernel(const std::shared_ptr<const LoadedProgram>& program, std::size_t index) {
    Kernel kernel;
    kernel.loaded_ = {program, &program->kernels[index]};
    return kernel;
  }

  static Queue queue(std::shared_ptr<QueueState> state) {
    Queue queue;
    queue.state_ = std::move(state);
    return queue;
  }

  static Job job(SoloSharedPtr<Core> core, const Ticket& ticket) {
    Job job;
    job.core_ = std::move(core);
    job.ticket_ = ticket;
    return job;
  }

  static Job copying(Job job) {
    job.is_copy_ = true;
    return job;
  }

  static Memory memory(std::shared_ptr<Allocation> allocation, Type element, std::size_t count) {
    Memory memory;
    if (allocation->is_host_array) memory.host_address_ = allocation->block->host_address();
    memory.allocation_ = SoloSharedPtr(std::move(allocation));
    memory.element_ = element;
    memory.size_ = count;
    return memory;
  }

  static const LoadedKernel& loaded(const Kernel& kernel) { return *kernel.loaded_; }
  static const Ticket& ticket(const Job& job) { return job.ticket_; }
  static bool has_element(const Memory& memory, const Type& type) { return memory.element_ == type; }
  static Span span(const Memory& memory) {
    return {memory.allocation_.get(), memory.offset_bytes_, memory.size_bytes()};
  }
};

}  // namespace lull::detail
