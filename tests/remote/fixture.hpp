#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include "client/opencl/remote/queue.hpp"

namespace lull::test {

using namespace remote;

// Sets an environment variable for as long as it lives, and then unsets it.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) { ::setenv(name, value.c_str(), 1); }
  Variable(const Variable&) = delete;
  ~Variable() { ::unsetenv(name_); }

 private:
  const char* name_;
};

enum class Hardware { cpu, cpu_disguised_as_gpu, gpu };

// Runs a suite on each kind of OpenCL device, against a private daemon.
class Remote : public testing::TestWithParam<Hardware> {
 protected:
  void SetUp() override;

  std::shared_ptr<const Program> build(std::string_view source, std::string_view options = "") const;
  // Adds 1 to each int of its buffer, and first burns `rounds`.
  Job increment(Queue& where, const Memory& ints, cl_int rounds = 0);

  Memory buffer_of(std::vector<int> values);
  std::vector<int> ints_in(const Memory& buffer);

  std::optional<Variable> disguise;
  DeviceDescription description;
  std::optional<Device> device;
  std::optional<Queue> queue;

 private:
  std::shared_ptr<const Program> increment_;
};

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T>
T answer(const Answers& answers, cl_uint name) {
  T value{};
  std::memcpy(&value, answers.at(name).data(), sizeof value);
  return value;
}

std::string hardware_name(const testing::TestParamInfo<Hardware>& hardware);

}  // namespace lull::test

#define LULL_ON_ALL_HARDWARE(suite) \
  INSTANTIATE_TEST_SUITE_P(         \
      , suite, testing::Values(Hardware::cpu, Hardware::cpu_disguised_as_gpu, Hardware::gpu), hardware_name)
