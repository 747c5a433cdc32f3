#include "tests/property/player.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/property/kernels.hpp"
#include "tests/property/model.hpp"

namespace lull::test {
namespace {

using namespace std::chrono_literals;

// So that a job that never ends fails with its script, where the call allows that.
constexpr auto patience = 120s;

template <class Condition>
void poll_until(Condition condition) {
  for (const auto deadline = std::chrono::steady_clock::now() + patience; !condition();
       std::this_thread::sleep_for(50us))
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never ends");
}

class Player {
 public:
  // The model runs first, so that jobs are submitted at full speed.
  Player(const Script& script, Stage stage)
      : script_(script), expected_(predict(script)), stage_(std::move(stage)), jobs_(script.size()) {
    stage_.queues.resize(queue_count, stage_.queues.front());
  }

  std::optional<std::string> play() {
    try {
      for (; step_ < script_.size(); ++step_)
        std::visit([this](const auto& step) { take(step); }, script_[step_]);
      return std::nullopt;
    } catch (const std::runtime_error& error) {
      return fmt::format("step #{}: {}", step_, error.what());
    }
  }

 private:
  void take(const NewArray& step) {
    // First, so that the new one may take its place.
    arrays_[step.array] = {};
    if (step.storage == Storage::buffer)
      arrays_[step.array] = stage_.client.buffer(type_of<Word>, step.count);
    if (step.storage == Storage::host_array)
      arrays_[step.array] = stage_.client.host_array(type_of<Word>, step.count);
    vectors_[step.array].assign(step.storage == Storage::vector ? step.count : 0, 0);
  }

  void take(const NewQueue& step) { stage_.queues[step.queue] = stage_.client.queue(step.options); }
  void take(const NewProgram& step) { stage_.load(step.factor); }

  void take(const Launch& step) {
    const Word first = step.passes_whole ? step.to.first : 0;
    Memory output;
    Memory input;
    const Argument to = step.passes_whole ? arrays_[step.to.array] : argument_for(step.to, output);
    switch (step.operation) {
      case Operation::combine:
      case Operation::tally:
        return start(step, {step.salt, argument_for(step.from, input), to, first, step.from.count});
      case Operation::stamp:
        return start(step, {to, first, seal_of(step)});
      case Operation::dawdle:
        return start(step, {to, first, dawdle_turns, step.salt});
      default:
        return start(step, {to, first, step.to.count, step.salt});
    }
  }

  void take(const Copy& step) {
    jobs_[step_] = stage_.queues[step.queue].copy(memory(step.from), memory(step.to));
  }
  void take(const After& step) { stage_.queues[step.queue].after(jobs_[step.job]); }

  void take(const WaitForJob& step) {
    Job& job = jobs_[step.job];
    if (step.way == WaitForJob::Way::wait) job.wait();
    if (step.way == WaitForJob::Way::wait_for) poll_until([&] { return job.wait_for(300us); });
    if (step.way == WaitForJob::Way::done) poll_until([&] { return job.done(); });
    if (!job.done()) throw std::runtime_error("the job is not done after its wait");
  }

  void take(const WaitForQueue& step) { stage_.queues[step.queue].wait(); }
  void take(const WaitForMemory& step) { memory(step.slice).wait(); }

  void take(const Write& step) {
    const Words words = words_for(step);
    if (!step.is_direct) return memory(step.to).write_bytes(std::as_bytes(std::span(words)));
    std::ranges::copy(words, on_host(step.to).begin());
  }

  void take(const Read& step) {
    Words seen(step.from.count);
    if (step.is_direct) {
      std::ranges::copy(on_host(step.from), seen.begin());
    } else {
      memory(step.from).read_bytes(std::as_writable_bytes(std::span(seen)));
    }
    const Words& expected = expected_.at(step_);
    const auto [got, wanted] = std::ranges::mismatch(seen, expected);
    if (got == seen.end()) return;
    const Slice word{step.from.array, Word(step.from.first + (got - seen.begin())), 1};
    throw std::runtime_error(fmt::format(
        "{} of {} words differ. The first is a{}[{}], {} instead of {}, last written by\n{}",
        std::inner_product(seen.begin(), seen.end(), expected.begin(), 0, std::plus(), std::not_equal_to()),
        seen.size(), word.array, word.first, *got, *wanted, describe_writers(script_, step_, word)));
  }

  void start(const Launch& step, std::initializer_list<Argument> arguments) {
    const Kernel& kernel = stage_.kernels[std::size_t(step.operation)];
    if (step.way == Launch::Way::call) return kernel.run(step.shape, arguments);
    poll_until([&] {
      const auto job =
          stage_.queues[step.queue].enqueue(kernel, step.shape, arguments, step.way == Launch::Way::submit);
      if (job) jobs_[step_] = *job;
      return job.has_value();
    });
  }

  Memory memory(const Slice& slice) const { return arrays_[slice.array].slice(slice.first, slice.count); }

  std::span<Word> on_host(const Slice& slice) {
    Words& vector = vectors_[slice.array];
    Word* start =
        vector.empty() ? reinterpret_cast<Word*>(arrays_[slice.array].host_address()) : vector.data();
    return {start + slice.first, slice.count};
  }

  // An argument only refers to its memory, which `holder` keeps.
  Argument argument_for(const Slice& slice, Memory& holder) {
    if (!vectors_[slice.array].empty()) return on_host(slice);
    return holder = memory(slice);
  }

  const Script& script_;
  const std::map<std::size_t, Words> expected_;
  Stage stage_;
  std::array<Memory, array_count> arrays_;
  std::array<Words, array_count> vectors_;
  std::vector<Job> jobs_;
  std::size_t step_ = 0;
};

}  // namespace

Stage::Stage(Client client, Compile compile)
    : client(std::move(client)),
      compile(std::move(compile)),
      queues{this->client.queue(), this->client.queue({.unordered = true})} {
  load(first_factor);
}

void Stage::load(Word factor) {
  // First, so that the new program may get the old one's id.
  kernels.clear();
  const Program program = compile(client, kernel_source(factor));
  for (int operation = 0; operation <= int(Operation::dawdle); ++operation)
    kernels.push_back(program.kernel(name_of(Operation(operation))));
}

std::optional<std::string> play(const Script& script, Stage stage) {
  return Player(script, std::move(stage)).play();
}

}  // namespace lull::test
