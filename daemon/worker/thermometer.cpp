// The child that reads NVML, which is a driver's library and so stays out of the supervisor.
#include "daemon/worker/thermometer.hpp"

#include <array>
#include <map>
#include <thread>

#include "daemon/link/worker.pb.h"
#include "proto/clock.hpp"
#include "proto/framing.hpp"
#include "proto/shared_library.hpp"

namespace lull::daemon {
namespace {

constexpr Duration reading_interval = 500ms;

using Readings = std::map<std::string, unsigned>;

// All of NVML's functions return 0 for success.
class Nvml {
 public:
  Nvml() {
    if (const int status = library_.find<int()>("nvmlInit_v2")())
      fail(ErrorCode::no_device, "NVML does not start (error {})", status);
  }

  Readings read() const {
    constexpr int die_sensor = 0;
    Readings readings;
    unsigned count = 0;
    count_(&count);
    for (unsigned index = 0; index < count; ++index) {
      void* card = nullptr;
      std::array<char, 96> uuid{};
      unsigned celsius = 0;
      if (card_(index, &card) || uuid_(card, uuid.data(), uuid.size()) ||
          temperature_(card, die_sensor, &celsius))
        continue;
      // It starts with "GPU-".
      const std::string text = uuid.data();
      readings[text.substr(text.find('-') + 1)] = celsius;
    }
    return readings;
  }

 private:
  template <class... Parameters>
  using Function = int (*)(Parameters...);

  const SharedLibrary library_{"libnvidia-ml.so.1"};
  const Function<unsigned*> count_ = library_.find<int(unsigned*)>("nvmlDeviceGetCount_v2");
  const Function<unsigned, void**> card_ =
      library_.find<int(unsigned, void**)>("nvmlDeviceGetHandleByIndex_v2");
  const Function<void*, char*, unsigned> uuid_ =
      library_.find<int(void*, char*, unsigned)>("nvmlDeviceGetUUID");
  const Function<void*, int, unsigned*> temperature_ =
      library_.find<int(void*, int, unsigned*)>("nvmlDeviceGetTemperature");
};

}  // namespace

void report_temperatures(int supervisor) {
  const Nvml nvml;
  for (std::optional<Readings> told;; std::this_thread::sleep_for(reading_interval)) {
    Readings readings = nvml.read();
    if (readings == told) continue;
    wire::Report report;
    report.mutable_temperatures()->mutable_by_uuid()->insert(readings.begin(), readings.end());
    send_frame(supervisor, report);
    told = std::move(readings);
  }
}

}  // namespace lull::daemon
