#pragma once

#include "client/opencl/remote/connection.hpp"
#include "proto/opencl_records.hpp"

namespace lull::remote {

// What a Memory and its parts share. It is freed after all jobs that were submitted while it lived.
struct Storage {
  explicit Storage(std::shared_ptr<Connection> connection) : connection(std::move(connection)) {}
  Storage(const Storage&) = delete;
  ~Storage();

  const std::shared_ptr<Connection> connection;
  std::unique_ptr<detail::Allocation> allocation;  // unless it is an image
  std::shared_ptr<detail::Slab> image;
  std::size_t pixel_bytes = 0;
};

inline bool is_image(const Memory& memory) { return memory.storage()->image != nullptr; }

// Of all of it. For an image that is its region alone.
Place place_of(const Memory& memory);

}  // namespace lull::remote
