// What all OpenCL objects share: the loader's table, a kind, and reference counts.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "client/opencl/refusal.hpp"

namespace lull::icd {

// Values that stray memory is unlikely to hold.
enum class Kind : std::uint32_t {
  released = 0x6c756c30,
  platform,
  device,
  context,
  queue,
  memory,
  sampler,
  program,
  kernel,
  event,
};

extern const cl_icd_dispatch dispatch_table;

// How many forks lie between this process and the one that loaded the driver.
inline std::atomic<std::uint32_t> forks = 0;

// What a program's handle points to.
struct Handle {
  const cl_icd_dispatch* const dispatch = &dispatch_table;
  std::atomic<Kind> kind;
  const std::uint32_t forks_at_birth = forks.load(std::memory_order_relaxed);

  // A forked child shares its parent's rings and sockets but lacks its threads, so it must leave them alone.
  bool is_inherited() const {
    return forks_at_birth != forks.load(std::memory_order_relaxed) && kind > Kind::device;
  }
};

}  // namespace lull::icd

// NOLINTBEGIN(bugprone-reserved-identifier): Khronos chose these names.
struct _cl_platform_id : lull::icd::Handle {};
struct _cl_device_id : lull::icd::Handle {};
struct _cl_context : lull::icd::Handle {};
struct _cl_command_queue : lull::icd::Handle {};
struct _cl_mem : lull::icd::Handle {};
struct _cl_sampler : lull::icd::Handle {};
struct _cl_program : lull::icd::Handle {};
struct _cl_kernel : lull::icd::Handle {};
struct _cl_event : lull::icd::Handle {};
// NOLINTEND(bugprone-reserved-identifier)

namespace lull::icd {

// `Self` lives until both the program and the driver have dropped their references to it.
template <class Self, class Base, Kind own_kind, cl_int code>
class Object : public Base {
 public:
  static constexpr Kind expected_kind = own_kind;
  static constexpr cl_int invalid = code;

  Object(const Object&) = delete;

  void hold() { counts_.fetch_add(1, std::memory_order_relaxed); }
  void drop() { subtract(1); }

  // `Self` may hide this with its own.
  static void destroy(Self* self) noexcept { delete self; }

  // The program's references.
  cl_uint references() const { return counts_.load(std::memory_order_relaxed) / by_program; }
  Self* retain() {
    counts_.fetch_add(by_program, std::memory_order_relaxed);
    return static_cast<Self*>(this);
  }
  // Returns whether it was the program's last.
  bool release() {
    if (references() == 0) refuse(invalid, "it has been released as often as it was retained");
    return subtract(by_program) / by_program == 0;
  }

 protected:
  Object() : Base{{.kind = own_kind}} {}
  ~Object() { this->kind.store(Kind::released, std::memory_order_relaxed); }

 private:
  static constexpr std::uint64_t by_program = std::uint64_t{1} << 32;

  std::uint64_t subtract(std::uint64_t amount) {
    const std::uint64_t left = counts_.fetch_sub(amount, std::memory_order_acq_rel) - amount;
    if (left == 0) Self::destroy(static_cast<Self*>(this));
    return left;
  }

  std::atomic<std::uint64_t> counts_ = 0;
};

// One of the driver's own references.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_) object_->hold();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->drop();
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return new T(std::forward<Arguments>(arguments)...);
}

inline bool is_a(Kind kind, const Handle* handle) {
  return handle && handle->dispatch == &dispatch_table &&
         handle->kind.load(std::memory_order_relaxed) == kind;
}

[[noreturn]] void refuse_handle(Kind expected, const Handle* handle, cl_int code);

template <class T>
T& checked(Handle* handle, cl_int code = T::invalid) {
  if (!is_a(T::expected_kind, handle) || handle->is_inherited())
    refuse_handle(T::expected_kind, handle, code);
  return static_cast<T&>(*handle);
}

template <class T, class H>
void retain_object(H handle) {
  checked<T>(handle).retain();
}

// A child may let go of what it inherited, as the destructors of wrappers do.
inline bool is_inherited(Kind kind, const Handle* handle) {
  return is_a(kind, handle) && handle->is_inherited();
}

template <class T, class H>
void release_object(H handle) {
  if (!is_inherited(T::expected_kind, handle)) checked<T>(handle).release();
}

}  // namespace lull::icd
