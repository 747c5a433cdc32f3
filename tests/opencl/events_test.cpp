#include "tests/opencl/driver.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;

class EventGraph : public OnOpenCl {
 protected:
  EventGraph() { set_arguments(add, total, 1); }

  Owned<cl_command_queue> out_of_order_queue() const {
    return queue_with({CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE});
  }

  const Owned<cl_mem> total = buffer({0});
  const Owned<cl_kernel> add = adder();
};
LULL_ON_EVERY_OPENCL_DEVICE(EventGraph);

TEST_P(EventGraph, AGatedKernelRunsLaterWithTheArgumentsThatItHad) {
  const auto gate = user_event();
  const auto gated = run(add, 1, {gate});
  set_arguments(add, total, 10);
  const auto next = run(add, 1);
  set_arguments(add, total, 100);
  EXPECT_THAT(read(total, queue_with({})), ElementsAre(0));
  EXPECT_EQ(status_of(next), CL_QUEUED);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(total), ElementsAre(11));
  EXPECT_EQ(status_of(gated), CL_COMPLETE);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_P(EventGraph, AFailedGateEndsItsDependentsAndNoMore) {
  const auto gate = user_event();
  const auto other = queue_with({});
  const auto gated = run(add, 1, {gate});
  const auto dependent = run(add, 1, {gated}, other);
  auto callback = callback_of(dependent);
  ok(clSetUserEventStatus(gate, -99));
  EXPECT_EQ(wait_for(dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(callback.get(), 0);

  int value = 0;
  cl_event failed = gate;
  EXPECT_EQ(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, 4, &value, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  run(add, 1);
  EXPECT_THAT(read(total), ElementsAre(1));
}

TEST_P(EventGraph, AnAbandonedGateHoldsNothingUp) {
  const auto gated = run(add, 1, {user_event()});
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  EXPECT_LT(status_of(gated), 0);
}

TEST_P(EventGraph, AGatedCommandOutlivesItsQueueKernelAndBuffer) {
  const auto gate = user_event();
  int result = 0;
  Owned<cl_event> last;
  {
    const auto brief_queue = queue_with({});
    const auto brief_buffer = buffer({5});
    const auto brief_kernel = adder();
    set_arguments(brief_kernel, brief_buffer, 2);
    run(brief_kernel, 1, {gate}, brief_queue);
    last = enqueue({}, clEnqueueReadBuffer, brief_queue, brief_buffer, CL_FALSE, 0, 4, &result);
  }
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(wait_for(last));
  EXPECT_EQ(result, 7);
}

TEST_P(EventGraph, OutOfOrderCommandsPassAGateButNotABarrier) {
  const auto unordered = out_of_order_queue();
  const auto gate = user_event();
  run(add, 1, {gate}, unordered);
  const auto marker = enqueue({}, clEnqueueMarkerWithWaitList, unordered);
  ok(wait_for(run(add, 1, {}, unordered)));
  enqueue({}, clEnqueueBarrierWithWaitList, unordered);
  const auto behind = run(add, 1, {}, unordered);
  EXPECT_THAT(read(total), ElementsAre(1));
  EXPECT_EQ(status_of(marker), CL_QUEUED);
  EXPECT_EQ(status_of(behind), CL_QUEUED);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(unordered));
  EXPECT_THAT(read(total), ElementsAre(3));
}

TEST_P(EventGraph, AWaitListOrdersCommandsOfDifferentQueues) {
  const auto other = queue_with({});
  auto last = run(add, 1);
  for (int step = 1; step < 1000; ++step) last = run(add, 1, {last}, step % 2 ? other : queue);
  EXPECT_THAT(read(total, other), ElementsAre(1000));
}

TEST_P(EventGraph, CallbacksComeThoughNobodyWaitsAndFindTheData) {
  run(add, 1);
  int result = 0;
  auto event = enqueue({}, clEnqueueReadBuffer, queue, total, CL_FALSE, 0, 4, &result);
  auto submitted = callback_of(event, CL_SUBMITTED);
  auto complete = callback_of(event);
  event.reset();
  EXPECT_EQ(submitted.get(), CL_SUBMITTED);
  EXPECT_EQ(complete.get(), CL_COMPLETE);
  EXPECT_EQ(result, 1);
}

TEST_P(EventGraph, ACallbackCanOpenAGate) {
  const auto gate = user_event();
  const auto open = [](cl_event, cl_int, void* event) {
    clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE);
  };
  ok(clSetEventCallback(run(add, 1), CL_COMPLETE, open, gate));
  run(add, 1, {gate});
  EXPECT_THAT(read(total), ElementsAre(2));
}

TEST_P(EventGraph, AHundredThousandKeptEventsAllComplete) {
  std::vector<Owned<cl_event>> events(100'000);
  for (Owned<cl_event>& event : events) event = run(add, 1);
  EXPECT_THAT(read(total), ElementsAre(events.size()));
  EXPECT_EQ(std::ranges::count(events, CL_COMPLETE, status_of), events.size());
}

TEST_P(EventGraph, ProfilingTimesAscendAndOutlastLaterCommands) {
  const auto profiled = queue_with({CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
  int result = 0;
  const std::array events{run(add, 1, {}, profiled), enqueue({}, clEnqueueMarkerWithWaitList, profiled),
                          enqueue({}, clEnqueueReadBuffer, profiled, total, CL_FALSE, 0, 4, &result)};
  for (int later = 0; later < 3000; ++later) run(add, 1, {}, profiled);
  ok(clFinish(profiled));

  cl_ulong previous_end = 0;
  for (cl_event event : events) {
    std::vector<cl_ulong> times;
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; ++name)
      times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, name));
    EXPECT_TRUE(times[0] != 0 && std::ranges::is_sorted(times)) << testing::PrintToString(times);
    EXPECT_LE(std::exchange(previous_end, times[3]), times[2]);
    EXPECT_TRUE(event != events[0] || times[2] < times[3]);
  }
  EXPECT_EQ(clGetEventProfilingInfo(run(add, 1), CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

}  // namespace
}  // namespace lull::test
