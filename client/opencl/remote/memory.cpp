#include "client/opencl/remote/memory.hpp"

#include "client/opencl/remote/storage.hpp"
#include "proto/opencl.pb.h"

namespace lull::remote {

Storage::~Storage() {
  detail::Core& core = *connection->core;
  if (core.is_inherited()) {
    detail::abandon(std::move(image));
    return;
  }
  const detail::Lock lock(core.mutex());
  if (image) connection->session.hold(std::exchange(image, nullptr));
  if (!allocation) return;
  connection->pinned.erase(allocation->block->host_address());
  connection->session.hold(allocation->block);
}

Place place_of(const Memory& memory) {
  const Storage& storage = *memory.storage();
  return storage.image ? Place(storage.image->id, 0, 0)
                       : storage.allocation->block->place(memory.offset(), memory.size());
}

Memory Memory::buffer(const Device& device, std::size_t bytes) {
  auto storage = std::make_shared<Storage>(device.connection());
  storage->allocation = storage->connection->allocate(bytes, true);
  return {std::move(storage), 0, bytes};
}

Memory Memory::pinned(const Device& device, std::size_t bytes) {
  Connection& connection = *device.connection();
  auto storage = std::make_shared<Storage>(device.connection());
  storage->allocation = connection.allocate(bytes, false);
  const detail::Lock lock(connection.core->mutex());
  connection.pinned[storage->allocation->block->host_address()] = storage->allocation.get();
  return {storage, 0, bytes};
}

Memory Memory::image(const Device& device, cl_mem_flags flags, const cl_image_format& format,
                     const cl_image_desc& shape, const Memory& buffer) {
  Connection& connection = *device.connection();
  connection.throw_if_unusable();
  auto storage = std::make_shared<Storage>(device.connection());
  {
    detail::Core& core = *connection.core;
    const detail::Lock lock(core.mutex());
    core.let_go();
    // The deleter keeps the buffer's block from its next owner.
    storage->image = {new detail::Slab{.id = core.new_region_id(), .known_to = {&connection.session}},
                      [&core, block = buffer ? buffer.storage()->allocation->block : nullptr](
                          detail::Slab* slab) { core.release(*std::unique_ptr<detail::Slab>(slab)); }};
  }

  wire::cl::Request request;
  wire::cl::AddImage& image = *request.mutable_add_image();
  image.set_region(std::uint32_t(storage->image->id));
  image.set_flags(flags);
  image.mutable_format()->set_order(format.image_channel_order);
  image.mutable_format()->set_type(format.image_channel_data_type);
  image.set_type(shape.image_type);
  image.set_width(shape.image_width);
  image.set_height(shape.image_height);
  image.set_depth(shape.image_depth);
  image.set_layers(shape.image_array_size);
  const Place place = buffer ? place_of(buffer) : Place();
  image.set_buffer_region(place.region);
  image.set_buffer_offset(place.offset);
  image.set_buffer_bytes(place.size);
  storage->pixel_bytes = connection.call(request).pixel_bytes();
  return {std::move(storage), 0, 0};
}

std::byte* Memory::host_address() const {
  std::byte* start = storage_ && storage_->allocation ? storage_->allocation->block->host_address() : nullptr;
  return start ? start + offset_ : nullptr;
}

}  // namespace lull::remote
