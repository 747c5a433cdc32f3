#pragma once

#include "client/opencl/remote/copy_records.hpp"

namespace lull::remote {

// A read or a write of the program's memory, by the quickest way that is open to it.
class Transfer {
 public:
  Transfer(Stream& stream, const Location& on_device, const HostLocation& on_host, const Triple& extent,
           bool is_write);

  bool would_block() const;
  Job run(bool blocking);

 private:
  std::optional<Place> find_pinned() const;
  // The device's end, if that is in host memory.
  HostBox in_place() const;
  bool has_one_end() const;
  bool is_too_large_to_stage() const;
  // Visits the reads that must have delivered before the host's memory is touched.
  template <class Visit>
  void for_each_read_in_the_way(Visit visit) const;

  // These two need the turn of an idle stream.
  Job copy_in_place();
  Job copy_in_pieces();

  Job keep_order(bool blocking);
  Job stage();
  Job submit(const CopyEnd& on_host, Epilogue epilogue);

  Stream& stream_;
  Connection& connection_;
  const Memory& memory_;
  const Triple extent_;
  const bool is_write_;
  const HostBox host_;
  const CopyEnd device_;
  const std::optional<Place> pinned_;  // if the device can reach the host's end as it is
};

}  // namespace lull::remote
