#pragma once

#include <boost/container/small_vector.hpp>

#include "client/opencl/remote/queue.hpp"
#include "proto/opencl_records.hpp"

namespace lull::remote {

// Builds the record of one launch.
class Dispatch {
 public:
  Dispatch(const Program& program, std::size_t kernel, const Range& range,
           std::span<const Argument> arguments);

  const RecordHeader& header() const { return *reinterpret_cast<const RecordHeader*>(words_.data()); }

 private:
  void add(ParameterDescription::Kind kind, const Argument& argument);
  void add_bytes(const void* data, std::size_t bytes);

  boost::container::small_vector<std::uint64_t, 128> words_;
  JobKey key_;
};

}  // namespace lull::remote
