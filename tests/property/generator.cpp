#include "tests/property/generator.hpp"

#include <algorithm>

#include "tests/property/bursts.hpp"

namespace lull::test {
namespace {

class Generator : Choices {
 public:
  using Choices::Choices;

  Script generate(const Mix& mix) && {
    for (std::size_t queue = given_queues; queue < queue_count; ++queue) writer.add(new_queue(queue));
    for (std::size_t array = 0; array < array_count; ++array) writer.add(new_array(array));
    for (Word left = mix.moves, bursts = mix.bursts; left > 0; --left) {
      add_move();
      if (dice.below(left) >= bursts) continue;
      add_burst(*this, mix.burst_jobs);
      --bursts;
    }
    for (std::size_t array = 0; array < array_count; ++array)
      writer.add(Read{writer.whole(array), array == vector_array});
    return std::move(writer).finish();
  }

 private:
  void add_move() {
    using Move = void (Generator::*)();
    constexpr std::array<std::pair<Word, Move>, 11> moves{{{38, &Generator::add_quick_job},
                                                           {6, &Generator::add_slow_job},
                                                           {16, &Generator::add_copy},
                                                           {4, &Generator::add_call},
                                                           {5, &Generator::add_after},
                                                           {3, &Generator::add_wait},
                                                           {4, &Generator::add_witnessed_job},
                                                           {5, &Generator::add_write},
                                                           {6, &Generator::add_read},
                                                           {9, &Generator::replace_array},
                                                           {4, &Generator::replace_queue_or_program}}};
    Word percent = dice.below(100);
    for (const auto& [share, move] : moves) {
      if (percent < share) return (this->*move)();
      percent -= share;
    }
  }

  // Mostly the one that was used last, so that neighbouring jobs conflict.
  std::size_t busy_array() { return busy_array_ = dice.one_in(2) ? busy_array_ : any_array(); }

  Launch job(Operation operation, const Slice& to) {
    const std::size_t queue = any_queue();
    return launch(operation, queue, to, busy_array());
  }

  void add_quick_job() {
    const Slice to = slice_of(busy_array());
    writer.add(job(any_quick_operation(), to));
  }

  void add_slow_job() { writer.add(job(Operation::dawdle, place_in(busy_array(), 1))); }

  void add_copy() {
    const std::size_t source = busy_array();
    const Slice to = slice_of(busy_array(), writer.whole(source).count);
    const Slice from = place_in(source, to.count);
    if (!from.overlaps(to)) writer.add(Copy{any_queue(), from, to});
  }

  void add_call() {
    const std::size_t output = dice.one_in(2) ? vector_array : busy_array();
    const std::size_t input = dice.one_in(2) ? vector_array : busy_array();
    const Slice to = slice_of(output);
    Launch call = launch(any_quick_operation(), 0, to, input);
    call.way = Launch::Way::call;
    writer.add(call);
    if (writer.storage_of(output) != Storage::buffer) writer.add(Read{call.to, true});
  }

  std::optional<std::size_t> recent_job() {
    const std::vector<std::size_t>& jobs = writer.jobs();
    if (jobs.empty()) return std::nullopt;
    return jobs[jobs.size() - 1 - dice.below(std::min<std::size_t>(jobs.size(), dice.among({3, 1000})))];
  }

  void add_after() {
    if (const auto job = recent_job()) writer.add(After{any_queue(), *job});
  }

  void wait_for(std::size_t job) { writer.add(WaitForJob{job, WaitForJob::Way(dice.below(3))}); }

  void add_wait() {
    if (const auto job = recent_job(); job && dice.one_in(2)) return wait_for(*job);
    writer.add(WaitForQueue{any_queue()});
  }

  // Reads through lull wait for whatever they need, and so would hide a wait or an `after` that ends early.
  void add_witnessed_job() {
    const Slice to = slice_of(pinned_array);
    const Launch watched = job(dice.one_in(2) ? Operation::dawdle : any_quick_operation(), to);
    std::size_t awaited = writer.add(watched);
    const Word way = dice.below(4);
    if (way >= 2) {
      const std::size_t queue = way == 2 ? watched.queue : any_queue();
      if (way == 3 || writer.is_unordered(queue)) writer.add(After{queue, awaited});
      awaited =
          writer.add(launch(Operation::advance, queue, slice_of(array_other_than(pinned_array), 40), 0));
    }
    if (way == 0) writer.add(WaitForQueue{watched.queue});
    if (way != 0) wait_for(awaited);
    writer.add(Read{watched.to, true});
  }

  // Whether to go by the address, which takes a wait first.
  bool go_direct(const Slice& slice) {
    const Storage storage = writer.storage_of(slice.array);
    if (storage != Storage::host_array || dice.one_in(2)) return storage == Storage::vector;
    writer.add(WaitForMemory{slice});
    return true;
  }

  void add_write() {
    const Slice to = slice_of(dice.one_in(6) ? vector_array : busy_array());
    writer.add(Write{to, dice.word(), go_direct(to)});
  }

  void add_read() {
    const Slice from = slice_of(busy_array());
    writer.add(Read{from, go_direct(from)});
  }

  // A last job reads the old one, to show whether it lasted.
  void replace_array() {
    const std::size_t array = dice.one_in(8) ? vector_array : busy_array();
    if (array != vector_array) {
      const Slice heir = slice_of(array_other_than(array));
      writer.add(launch(Operation::combine, any_queue(), heir, array));
    }
    writer.add(new_array(array));
  }

  void replace_queue_or_program() {
    writer.add(dice.one_in(4) ? Step(NewProgram{dice.among({first_factor, first_factor + 2})})
                              : Step(new_queue(dice.between(given_queues, queue_count - 1))));
  }

  std::size_t busy_array_ = 0;
};

}  // namespace

Script generate(std::uint32_t seed, const Mix& mix) { return Generator(seed).generate(mix); }

}  // namespace lull::test
