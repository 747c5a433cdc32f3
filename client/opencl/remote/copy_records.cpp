#include "client/opencl/remote/copy_records.hpp"

#include "client/opencl/remote/storage.hpp"

namespace lull::remote {
namespace {

BoxEnd box_end(const CopyEnd& end) {
  return {end.place, end.image_origin.value_or(Triple{}), end.layout.row_pitch, end.layout.slice_pitch};
}

}  // namespace

CopyEnd CopyEnd::at(const Location& location, const Triple& bytes) {
  const Place whole = place_of(location.memory);
  if (is_image(location.memory)) return {whole, Layout(bytes), location.origin};
  const Layout layout(bytes, location.row_pitch, location.slice_pitch);
  return {whole.part(layout.offset_of(location.origin), layout.reach()), layout};
}

Triple in_bytes(const Triple& extent, const Memory& memory) {
  return {extent[0] * std::max<std::size_t>(memory.storage()->pixel_bytes, 1), extent[1], extent[2]};
}

Job submit_copy(Stream& stream, const CopyEnd& from, const CopyEnd& to, const Triple& extent, Route route,
                Epilogue epilogue) {
  if (!from.image_origin && !to.image_origin && from.layout.is_tight() && to.layout.is_tight())
    return stream.submit(copy_record(from.place, to.place, route).header, std::move(epilogue));
  BoxRecord record{.from = box_end(from), .to = box_end(to), .extent = extent};
  record.header.key =
      JobKey::of_transfer(std::uint8_t(route), to.layout.bytes()).then({std::uint32_t(RecordKind::box)});
  return stream.submit(record.header, std::move(epilogue));
}

}  // namespace lull::remote
