#include "tests/property/bursts.hpp"

#include <algorithm>

#include "tests/property/kernels.hpp"

namespace lull::test {
namespace {

class Burst {
 public:
  Burst(Choices& choices, Word most_jobs)
      : choices_(choices), jobs_(dice_.between(most_jobs / 8, most_jobs)) {
    const bool is_unordered = writer_.is_unordered(queue_);
    // In an unordered queue each job needs words of its own. In a chain, jobs meet the same words again.
    places_ = is_unordered || dice_.one_in(4) ? jobs_ : dice_.among({1U, 1U, 2U, 7U});
    if (dice_.one_in(is_unordered ? 4 : 2)) stride_ = places_ > 1000 ? width_ : aligned_words;
    if (!is_unordered && dice_.one_in(3)) stride_ = (width_ + 1) / 2;

    // Most often in buffers, since a host array puts transfers between the kernels.
    const auto renew = [&](std::size_t array, Word count) {
      const bool is_pinned = array == pinned_array || dice_.one_in(10);
      writer_.add(NewArray{array, is_pinned ? Storage::host_array : Storage::buffer, count});
    };
    const Word needed = (places_ - 1) * stride_ + width_;
    if (writer_.whole(output_).count < needed || dice_.one_in(3)) renew(output_, needed + dice_.below(3));
    if (writer_.whole(input_).count < width_) renew(input_, width_ * 3);
    passes_whole_ = writer_.storage_of(output_) == Storage::buffer && !dice_.one_in(3);

    for (Word kernels = dice_.among({1U, 1U, 1U, 2U, 3U}); kernels > 0; --kernels)
      cycle_.push_back(new_pattern());
  }

  void add_jobs() {
    const Word change_every = dice_.among({UINT32_MAX, UINT32_MAX, UINT32_MAX, 200U, 20U, 1U});
    const Word disturb_every = dice_.among({UINT32_MAX, 400U, 60U});
    const bool inputs_move = dice_.one_in(2);
    if (!dice_.one_in(3)) add_slow_job();
    for (Word job = 0; job < jobs_; ++job) {
      if (dice_.one_in(disturb_every)) disturb(job);
      Launch& pattern = cycle_[job % cycle_.size()];
      if (dice_.one_in(change_every)) pattern.shape = choices_.shape_for(pattern.operation, width_);
      if (inputs_move && pattern.from.count) pattern.from = choices_.place_in(input_, pattern.from.count);
      pattern.to.first = place_of(job).first;
      pattern.salt = dice_.word();
      last_job_ = writer_.add(pattern);
    }
  }

  // The same kernels and shapes again meet what was prepared for them the first time.
  void add_rounds() {
    for (Word rounds = dice_.among({1U, 1U, 2U, 3U}); rounds > 0; --rounds) {
      // Or else each job may need an `after` for the earlier one in its place, and none would be fused.
      if (writer_.is_unordered(queue_) && (jobs_ > 1000 || !dice_.one_in(4)))
        writer_.add(WaitForQueue{queue_});
      add_jobs();
      if (dice_.one_in(2)) writer_.add(Read{writer_.whole(output_), false});
    }
  }

 private:
  Slice place_of(Word job) const { return {output_, job % places_ * stride_, width_}; }

  Launch new_pattern() {
    Launch pattern = choices_.launch(choices_.any_quick_operation(), queue_, place_of(0), input_);
    // It would wipe out the traces of a chain.
    if (pattern.operation == Operation::fill && places_ < jobs_) pattern.operation = Operation::advance;
    pattern.from.count = std::min(pattern.from.count, 100U);
    pattern.shape = choices_.shape_for(pattern.operation, width_);
    pattern.passes_whole = passes_whole_;
    return pattern;
  }

  // In this queue, or in another that the burst has to wait for.
  void add_slow_job() {
    const std::size_t queue = dice_.one_in(2) ? queue_ : choices_.any_queue();
    const Slice word = choices_.place_in(dice_.among({input_, output_, spare_}), 1);
    const std::size_t job = writer_.add(choices_.launch(Operation::dawdle, queue, word, input_));
    if (!dice_.one_in(4)) writer_.add(After{queue_, job});
  }

  void disturb(Word job) {
    const Slice recent = place_of(job - std::min(job, dice_.below(20)));
    const std::size_t other_queue = choices_.any_queue();
    switch (dice_.below(9)) {
      case 0:
      case 1: {
        // Fresh memory is zeroed by its first job.
        writer_.add(NewArray{spare_, Storage::buffer, width_ + dice_.below(2)});
        Launch pattern = cycle_[job % cycle_.size()];
        pattern.to = {spare_, 0, pattern.to.count};
        writer_.add(pattern);
        writer_.add(choices_.launch(Operation::combine, queue_, place_of(job), spare_));
        return;
      }
      case 2:
        writer_.add(choices_.launch(Operation::advance, other_queue, recent, input_));
        return;
      case 3:
        writer_.add(choices_.launch(Operation::advance, other_queue, writer_.whole(input_), input_));
        return;
      case 4: {
        const Word count = std::min(width_, writer_.whole(spare_).count);
        writer_.add(Copy{dice_.among({queue_, other_queue}),
                         {output_, recent.first, count},
                         choices_.place_in(spare_, count)});
        writer_.add(choices_.launch(Operation::combine, queue_, place_of(job), spare_));
        return;
      }
      case 5:
        writer_.add(dice_.one_in(2) ? Step(Read{recent, false})
                                    : Step(Write{writer_.whole(input_), dice_.word(), false}));
        return;
      case 6:
        writer_.add(last_job_ ? Step(After{other_queue, last_job_}) : Step(WaitForQueue{queue_}));
        return;
      case 7:
        // The next job's input is new, and the old one is still being read.
        writer_.add(NewArray{input_, writer_.storage_of(input_), writer_.whole(input_).count});
        return;
      default:
        if (dice_.one_in(4)) writer_.add(NewProgram{dice_.among({first_factor, first_factor + 2})});
        if (dice_.one_in(4)) add_slow_job();
    }
  }

  Choices& choices_;
  Dice& dice_ = choices_.dice;
  ScriptWriter& writer_ = choices_.writer;
  const Word jobs_;
  const std::size_t queue_ = dice_.one_in(4) ? given_unordered_queue : choices_.any_queue();
  // Three different arrays, of which only the input can be the one that has to stay pinned.
  const std::size_t output_ = dice_.below(pinned_array);
  const std::size_t spare_ = (output_ + 1) % pinned_array;
  const std::size_t input_ = dice_.one_in(12) ? pinned_array : (output_ + 2 + dice_.below(3)) % pinned_array;
  const Word width_ = dice_.among({1U, 1U, 5U, block_threads, 100U});
  Word stride_ = width_;
  Word places_ = 1;
  bool passes_whole_ = false;
  std::vector<Launch> cycle_;
  std::size_t last_job_ = 0;
};

}  // namespace

void add_burst(Choices& choices, Word most_jobs) { Burst(choices, most_jobs).add_rounds(); }

}  // namespace lull::test
