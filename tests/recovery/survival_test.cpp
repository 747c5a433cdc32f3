// What outlives a worker and a daemon, and what says that it has not.
#include <numeric>

#include "tests/recovery/recovery.hpp"

namespace lull::test {
namespace {

class Survival : public Recovery {};
LULL_ON_EVERY_DEVICE(Survival);

Words counting(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

TEST_P(Survival, BuffersAndProgramsOutliveAKilledWorkerAKilledDaemonAndARestart) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const Words large_values = counting(20 << 20);
  const auto large = tenant.client.to_device(large_values);
  const auto small = tenant.client.to_device(Words(1000, 7));
  const auto untouched = tenant.client.buffer<unsigned>(1000);
  unsigned expected = 7;
  for (const int signal : {0, SIGKILL, SIGTERM}) {
    const pid_t former = tenant.worker();
    signal ? restart_daemon(signal) : tenant.kill_worker();
    tenant.advance(queue, small, signal).wait();
    EXPECT_NE(tenant.worker(), former);
    EXPECT_THAT(small.to_vector(), Each(expected = stepped(expected, signal)));
    EXPECT_TRUE(large.to_vector() == large_values);
  }
  EXPECT_THAT(untouched.to_vector(), Each(0));
  EXPECT_THAT(tenant.client.buffer<unsigned>(1 << 20).to_vector(), Each(0));
}

TEST_P(Survival, HostArraysOutliveThemOnEveryDevice) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto values = tenant.client.host_array<unsigned>(100'000);
  tenant.advance(queue, values, 7).wait();
  tenant.kill_worker();
  tenant.advance(queue, values, 1).wait();
  restart_daemon(SIGKILL);
  tenant.advance(queue, values, 2).wait();
  EXPECT_THAT(words_of(values), Each(stepped(stepped(7, 1), 2)));
}

TEST_P(Survival, AProgramStaysTheSameThoughItsHeaderHasChanged) {
  const Survivor tenant = survivor();
  const Scratch folder;
  const auto header = folder.write("answer.h", "#define ANSWER 42");
  const Kernel answer = compile(tenant.client, "#include \"" + header.string() +
                                                   "\"\nKERNEL void k(GLOBAL uint* x) { *x = ANSWER; }")
                            .kernel();
  folder.write("answer.h", "#define ANSWER 13");
  tenant.kill_worker();
  Words value{0};
  answer(grid(1, 1), value);
  EXPECT_THAT(value, ElementsAre(42));
}

TEST_P(Survival, APointerThatAKernelStoredStaysValid) {
  if (!is_cuda()) GTEST_SKIP() << "OpenCL 1.2 has no pointers that outlast a kernel";
  const Survivor tenant = survivor();
  const Kernel note = compile(tenant.client, "KERNEL void k(ulong* x, int i) { x[i] = (ulong)x; }").kernel();
  const auto addresses = tenant.client.buffer<unsigned long>(2);
  note(grid(1, 1), addresses, 0);
  tenant.kill_worker();
  note(grid(1, 1), addresses, 1);
  const auto both = addresses.to_vector();
  EXPECT_NE(both[0], 0U);
  EXPECT_EQ(both[0], both[1]);
}

TEST_P(Survival, AKillInMidKernelCostsOnlyWhatThatKernelMayWrite) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const Words values = counting(1 << 20);
  const auto input = tenant.client.to_device(values);
  const auto both = tenant.client.to_device(Words(2 << 20, 5));
  const auto output = both.slice(0, 1 << 20);
  Job job = tenant.launched([&] { return tenant.combine(queue, input, output, endless); });
  tenant.kill_worker();

  EXPECT_THAT([&] { job.wait(); }, fails_with(interrupted, "signal 9", "'combine'"));
  EXPECT_TRUE(input.to_vector() == values);
  EXPECT_THAT(both.slice(1 << 20, 1 << 20).to_vector(), Each(5));
  const auto is_in_doubt = fails_with(interrupted, "no valid data", "signal 9");
  EXPECT_THAT([&] { output.to_vector(); }, is_in_doubt);
  EXPECT_THAT([&] { tenant.combine(queue, output, input); }, is_in_doubt);
  EXPECT_THAT([&] { queue.copy(output, input); }, is_in_doubt);

  output.slice(0, 10).write(Words(10, 3));
  EXPECT_THAT(output.slice(0, 10).to_vector(), Each(3));
  EXPECT_THAT([&] { output.slice(0, 11).to_vector(); }, is_in_doubt);
  queue.copy(input, output);
  EXPECT_TRUE(output.to_vector() == values);
}

TEST_P(Survival, AFaultingKernelCostsItsGroupNothingElse) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  const Survivor culprit = survivor({.group = "faulty"});
  const Survivor neighbour = survivor({.group = "faulty"});
  const auto own = culprit.client.to_device(Words(1000, 1));
  const auto theirs = neighbour.client.to_device(Words(1000, 2));
  EXPECT_THAT([&] { culprit.crash(culprit.client.queue(), culprit.client.buffer<unsigned>(1)).wait(); },
              fails_with(interrupted, "kernel crashed", "'crash'", "group 'faulty'"));
  neighbour.advance(neighbour.client.queue(), theirs, 5);
  culprit.advance(culprit.client.queue(), own, 6);
  EXPECT_THAT(theirs.to_vector(), Each(stepped(2, 5)));
  EXPECT_THAT(own.to_vector(), Each(stepped(1, 6)));
  EXPECT_EQ(culprit.worker(), neighbour.worker());
}

TEST_P(Survival, AKernelThatRunsPastItsArrayFaultsBeforeItSpoilsANeighbour) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  constexpr std::string_view source = R"(
    KERNEL void k(GLOBAL uint* x, long step) {
      for (long i = 0; i < 1 << 24; ++i) ((volatile GLOBAL uint*)x)[i * step] = 1;
    })";
  for (const long step : {16, -16}) {
    const Survivor culprit = survivor({.group = "crowded"});
    const Survivor neighbour = survivor({.group = "crowded"});
    const Kernel overrun = compile(culprit.client, source).kernel();
    // Each is larger than all before it, and so gets a slab of its own, which its first job has mapped.
    const auto used_buffer = [](const Survivor& owner, std::size_t count) {
      auto buffer = owner.client.buffer<unsigned>(count);
      owner.advance(owner.client.queue(), buffer, 7).wait();
      return buffer;
    };
    const auto before = used_buffer(neighbour, 1 << 20);
    const auto own = used_buffer(culprit, 1 << 20);
    const auto after = used_buffer(neighbour, 2 << 20);
    EXPECT_THAT([&] { overrun(grid(1, 1), own, step); }, fails_with(interrupted, "kernel crashed"));
    for (const auto& buffer : {before, after})
      EXPECT_EQ(std::ranges::count(buffer.to_vector(), 7U), buffer.size());
  }
}

TEST_P(Survival, AHostArrayTellsOnceOfAJobThatDidNotFinishIt) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.ready_queue();
  const Queue other = tenant.ready_queue();
  const auto waited_for = tenant.client.host_array<unsigned>(1);
  const auto unheeded = tenant.client.host_array<unsigned>(1);
  Job job = tenant.launched([&] { return tenant.advance(queue, waited_for, 1, endless); });
  tenant.launched([&] { return tenant.advance(other, unheeded, 1, endless); });
  tenant.kill_worker();
  EXPECT_THAT([&] { job.wait(); }, fails_with(interrupted));
  EXPECT_THAT([&] { unheeded.wait(); }, fails_with(interrupted, "host array"));
  for (const auto& array : {waited_for, unheeded}) {
    array.wait();
    array[0] = 2;
    tenant.advance(queue, array, 3).wait();
    EXPECT_EQ(array[0], stepped(2, 3));
  }
}

TEST_P(Survival, OpenclMemoryOnAGpuIsReportedAsLost) {
  if (keeps_buffers()) GTEST_SKIP() << "this device keeps its memory";
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto values = tenant.client.to_device(Words(1000, 7));
  tenant.kill_worker();
  EXPECT_THAT([&] { values.to_vector(); },
              fails_with(ErrorCode::device_lost, "does not outlive", "signal 9"));
  EXPECT_THAT([&] { tenant.advance(queue, values, 1); }, fails_with(ErrorCode::device_lost));
  values.write(Words(1000, 2));
  tenant.advance(queue, values, 1);
  EXPECT_THAT(values.to_vector(), Each(stepped(2, 1)));
}

TEST_P(Survival, DeviceVariablesAreReportedAsLost) {
  if (!is_cuda()) GTEST_SKIP() << "OpenCL 1.2 has no variables that outlast a kernel";
  constexpr std::string_view source = "__device__ uint total = 100; KERNEL void k(uint* x) { *x = ++total; }";
  const Survivor tenant = survivor();
  Words value{0};
  const Kernel used = compile(tenant.client, source).kernel();
  used(grid(1, 1), value);
  const Kernel unused = compile(tenant.client, source).kernel();
  tenant.kill_worker();
  EXPECT_THAT([&] { used(grid(1, 1), value); }, fails_with(ErrorCode::device_lost, "variables"));
  unused(grid(1, 1), value);
  unused(grid(1, 1), value);
  EXPECT_THAT(value, ElementsAre(102));
}

}  // namespace
}  // namespace lull::test
