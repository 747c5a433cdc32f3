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

  // Shows the pages of `other`, which is as large, at this one's address. Other threads may go on using that.
  void replace_with(SharedMemory other);
  // The same with zeroed pages that no other process has.
  void unshare();
  // Frees the pages from a page's start on, and closes the descriptor.
  void discard_from(std::size_t offset);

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
