#include "daemon/schedule/device_choice.hpp"

#include <map>

#include "tests/support/errors.hpp"

namespace lull::test {
namespace {

class DeviceChoice : public testing::Test {
 protected:
  // Two cards, which the back ends list in different orders, and a CPU.
  DeviceChoice() {
    add("opencl:2", "", false);
    add("cuda:0", "first");
    add("cuda:1", "second");
    add("opencl:0", "second");
    add("opencl:1", "first");
  }

  void add(const std::string& id, const std::string& uuid, bool is_gpu = true) {
    wire::Device& device = *devices.add_found();
    device.set_id(id);
    device.set_name(is_gpu ? "a card" : "a processor");
    device.set_uuid(uuid);
    device.set_is_gpu(is_gpu);
  }

  std::string choose(std::string_view wanted, std::string_view back_end = "") {
    const auto busyness = [&](const wire::Device& device) { return clients[device.id()]; };
    return daemon::choose_device(devices, wanted, back_end, busyness).id();
  }

  wire::Devices devices;
  std::map<std::string, int> clients;
};

TEST_F(DeviceChoice, ABusyGpuComesBeforeAnIdleCpu) {
  clients = {{"opencl:0", 9}, {"opencl:1", 9}};
  for (const char* wanted : {"", "auto", "gpu", "opencl"}) EXPECT_EQ(choose(wanted, "opencl"), "opencl:0");
  EXPECT_EQ(choose("cpu"), "opencl:2");
}

TEST_F(DeviceChoice, TheLeastBusyOfEqualsIsChosenAndThenTheFirst) {
  EXPECT_EQ(choose("auto", "cuda"), "cuda:0");
  clients["cuda:0"] = 1;
  EXPECT_EQ(choose("auto", "cuda"), "cuda:1");
}

TEST_F(DeviceChoice, ANamedDeviceIsChosenHoweverBusy) {
  clients = {{"cuda:1", 9}, {"opencl:0", 9}, {"opencl:1", 9}};
  EXPECT_EQ(choose("cuda:1"), "cuda:1");
  EXPECT_EQ(choose("opencl"), "opencl:0");
}

TEST_F(DeviceChoice, AProgramForTheOtherBackEndRunsOnTheSameCard) {
  EXPECT_EQ(choose("cuda:0", "opencl"), "opencl:1");
  EXPECT_EQ(choose("opencl:0", "cuda"), "cuda:1");
}

TEST_F(DeviceChoice, OnlyAUuidUnderTwoBackEndsMakesOneCard) {
  devices.Clear();
  add("cuda:0", "");
  add("opencl:0", "");
  add("cuda:1", "shared by partitions");
  add("cuda:2", "shared by partitions");
  EXPECT_TRUE(daemon::is_same_card(devices.found(0), devices.found(0)));
  EXPECT_FALSE(daemon::is_same_card(devices.found(0), devices.found(1)));
  EXPECT_FALSE(daemon::is_same_card(devices.found(2), devices.found(3)));
}

TEST_F(DeviceChoice, AMisspelledDeviceIsTheCallersMistake) {
  for (const char* wanted : {"GPU", "0", "cuda:", "cuda:-1", "cuda:0:0", "cuda0", "gpu:0", ":0", "opencl:1 "})
    EXPECT_THAT([&] { choose(wanted); }, fails_with(ErrorCode::invalid_argument, wanted, "such as cuda:0"));
}

TEST_F(DeviceChoice, ARefusalSaysWhatThereIsInstead) {
  constexpr auto none = ErrorCode::no_device;
  EXPECT_THAT([&] { choose("cuda:10"); }, fails_with(none, "matches 'cuda:10'", "cuda:1 (a card)"));
  EXPECT_THAT([&] { choose("cpu", "cuda"); },
              fails_with(none, "runs CUDA programs", "opencl:2 (a processor)"));
  devices.Clear();
  devices.add_problems("CUDA: no driver");
  EXPECT_THAT([&] { choose("auto"); }, fails_with(none, "There are no devices", "CUDA: no driver"));
}

}  // namespace
}  // namespace lull::test
