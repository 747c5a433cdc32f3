#include "daemon/device/cuda/green_context.hpp"

#include <map>
#include <mutex>

#include "proto/lull.pb.h"

namespace lull::daemon::cuda {

#if CUDA_VERSION >= 12050

namespace {

// Apart from `Driver`, so that an older driver lacks only this.
struct GreenDriver {
  const SharedLibrary& library = driver().library;

  LULL_DRIVER_FUNCTION(cuDevResourceGenerateDesc);
  LULL_DRIVER_FUNCTION(cuDevSmResourceSplitByCount);
  LULL_DRIVER_FUNCTION(cuDeviceGetDevResource);
  LULL_DRIVER_FUNCTION(cuGreenCtxCreate);
  LULL_DRIVER_FUNCTION(cuGreenCtxDestroy);
  LULL_DRIVER_FUNCTION(cuGreenCtxStreamCreate);
};

const GreenDriver& green() {
  static const GreenDriver loaded;
  return loaded;
}

std::vector<CUdevResource> smallest_parts(CUdevice device) {
  CUdevResource whole{};
  check(green().cuDeviceGetDevResource(device, &whole, CU_DEV_RESOURCE_TYPE_SM), "split the card");
  // The driver rounds the size up to what the chip allows. No chip allows less.
  constexpr unsigned least_size = 2;
  unsigned count = 0;
  check(green().cuDevSmResourceSplitByCount(nullptr, &count, &whole, nullptr, 0, least_size),
        "split the card");
  std::vector<CUdevResource> parts(count);
  check(green().cuDevSmResourceSplitByCount(parts.data(), &count, &whole, nullptr, 0, least_size),
        "split the card");
  parts.resize(count);
  return parts;
}

class Share final : public GreenContext {
 public:
  Share(CUdevice device, CUdevResource* parts, unsigned count) {
    CUdevResourceDesc description = nullptr;
    check(green().cuDevResourceGenerateDesc(&description, parts, count), "split the card");
    check(green().cuGreenCtxCreate(&handle_, description, device, CU_GREEN_CTX_DEFAULT_STREAM),
          "split the card");
  }
  Share(const Share&) = delete;
  ~Share() override { destroy_(handle_); }

  Owned<CUstream> new_stream() override {
    // The driver does not lock a green context.
    const std::scoped_lock lock(mutex_);
    return create("create a stream", green().cuGreenCtxStreamCreate, handle_, CU_STREAM_NON_BLOCKING, 0);
  }

 private:
  decltype(cuGreenCtxDestroy)* const destroy_ = green().cuGreenCtxDestroy;
  CUgreenCtx handle_ = nullptr;
  std::mutex mutex_;
};

}  // namespace

void describe_parts(CUdevice device, wire::Device& description) {
  try {
    const std::vector<CUdevResource> parts = smallest_parts(device);
    description.set_parts(parts.size());
    if (!parts.empty()) description.set_units_in_part(parts.front().sm.smCount);
  } catch (const Error&) {
    description.clear_parts();
  }
}

std::shared_ptr<GreenContext> green_context(CUdevice device, Parts parts) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Only the parts of one split are disjoint, and can be joined. A process has one card.
  static std::vector<CUdevResource> all = smallest_parts(device);
  static std::map<Parts, std::weak_ptr<GreenContext>> made;
  if (parts.first + parts.count > all.size())
    fail(ErrorCode::no_device, "the card has fewer units than it had");
  std::shared_ptr<GreenContext> context = made[parts].lock();
  if (!context) made[parts] = context = std::make_shared<Share>(device, &all[parts.first], parts.count);
  return context;
}

#else

void describe_parts(CUdevice /*device*/, wire::Device& /*description*/) {}

std::shared_ptr<GreenContext> green_context(CUdevice /*device*/, Parts /*parts*/) {
  fail(ErrorCode::invalid_argument, "this lull was built with a CUDA toolkit that cannot split a card");
}

#endif

}  // namespace lull::daemon::cuda
