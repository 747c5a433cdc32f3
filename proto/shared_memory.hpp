#pragma once

#include <cstddef>
#include <memory>

#include "proto/descriptor.hpp"

namespace lull {

// A mapped memfd, sealed so that no process can change its size under another.
class SharedMemory {
 public:
  // Zeroed. `name` shows in /proc.
  static SharedMemory create(const char* name, std::size_t size);

  // Maps what a peer sent, and closes the descriptor. Throws `protocol` unless it is sealed and at least
  // `least_size` long.
  static SharedMemory adopt(Descriptor descriptor, std::size_t least_size);

  std::byte* data() const { return mapping_.get(); }
  std::size_t size() const { return mapping_.get_deleter().size; }
  int descriptor() const { return descriptor_.get(); }

  template <class Layout>
  Layout& as() const {
    return *reinterpret_cast<Layout*>(data());
  }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* address) const;
  };

  SharedMemory(int descriptor, std::size_t size);

  std::unique_ptr<std::byte, Unmap> mapping_;
  Descriptor descriptor_;
};

}  // namespace lull
