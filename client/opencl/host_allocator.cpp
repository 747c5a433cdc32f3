// Deep binding would give the driver libstdc++'s own operators, while libstdc++ itself uses those of a host
// program that replaces them. Strings pass between the two, so the driver has to use the program's too.

#include <dlfcn.h>

#include <new>

namespace {

struct Allocator {
  void* (*allocate)(std::size_t);
  void (*free)(void*);
};

Allocator find_allocator() {
  void* program = ::dlopen(nullptr, RTLD_LAZY);
  const auto find = [&](const char* allocate, const char* free) {
    return Allocator{reinterpret_cast<void* (*)(std::size_t)>(::dlsym(program, allocate)),
                     reinterpret_cast<void (*)(void*)>(::dlsym(program, free))};
  };
  const Allocator of_cpp = find("_Znwm", "_ZdlPv");
  return of_cpp.allocate && of_cpp.free ? of_cpp : find("malloc", "free");
}

const Allocator& host() {
  static const Allocator allocator = find_allocator();
  return allocator;
}

}  // namespace

void* operator new(std::size_t bytes) {
  if (void* memory = host().allocate(bytes ? bytes : 1)) return memory;
  throw std::bad_alloc();
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }
void operator delete(void* memory) noexcept { host().free(memory); }
void operator delete[](void* memory) noexcept { host().free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { host().free(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { host().free(memory); }
