#pragma once

#include "daemon/device/forwarder.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

class Image final : public Memory {
 public:
  Image(const Context& context, const wire::cl::AddImage& request, const Range& buffer);
  ~Image() override;

  cl_mem handle() const { return handle_.get(); }

 private:
  void zero() const;

  const Context& context_;
  Sizes extent_{1, 1, 1};
  Owned<cl_mem> buffer_;
  Owned<cl_mem> handle_;
};

inline cl_mem image_in(const Range& range) { return static_cast<Image*>(range.memory)->handle(); }

}  // namespace lull::daemon::opencl
