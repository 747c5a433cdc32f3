#include "tests/property/script_writer.hpp"

#include <set>

namespace lull::test {

void ScriptWriter::Uses::add(const Use& use) {
  all.push_back(use);
  end = std::max(end, use.slice.end());
}

void ScriptWriter::Unfinished::forget(std::size_t job) {
  for (auto* kind : {&reads, &writes})
    for (Uses& uses : *kind) std::erase_if(uses.all, [&](const Use& use) { return use.job == job; });
}

std::size_t ScriptWriter::add(const Step& step) {
  if (const auto* launch = std::get_if<Launch>(&step); launch && launch->way != Launch::Way::call)
    note_job(launch->queue, launch->from, launch->to);
  if (const auto* copy = std::get_if<Copy>(&step)) note_job(copy->queue, copy->from, copy->to);
  if (const auto* after = std::get_if<After>(&step)) unfinished_[after->queue].forget(after->job);
  if (const auto* wait = std::get_if<WaitForQueue>(&step)) unfinished_[wait->queue] = {};
  if (const auto* wait = std::get_if<WaitForJob>(&step))
    for (Unfinished& unfinished : unfinished_) unfinished.forget(wait->job);
  if (const auto* made = std::get_if<NewQueue>(&step)) {
    is_unordered_[made->queue] = made->options.unordered;
    unfinished_[made->queue] = {};
  }
  if (const auto* made = std::get_if<NewArray>(&step)) {
    arrays_[made->array] = *made;
    for (Unfinished& unfinished : unfinished_)
      unfinished.reads[made->array] = unfinished.writes[made->array] = {};
  }
  script_.push_back(step);
  return script_.size() - 1;
}

void ScriptWriter::note_job(std::size_t queue, const Slice& from, const Slice& to) {
  if (is_unordered_[queue]) {
    separate(queue, from, to);
    if (from.count) unfinished_[queue].reads[from.array].add({script_.size(), from});
    unfinished_[queue].writes[to.array].add({script_.size(), to});
  }
  jobs_.push_back(script_.size());
}

void ScriptWriter::separate(std::size_t queue, const Slice& from, const Slice& to) {
  std::set<std::size_t> conflicts;
  const auto gather = [&](const Uses& uses, const Slice& slice) {
    if (slice.first >= uses.end) return;
    for (const Use& use : uses.all)
      if (use.slice.overlaps(slice)) conflicts.insert(use.job);
  };
  gather(unfinished_[queue].writes[to.array], to);
  gather(unfinished_[queue].reads[to.array], to);
  if (from.count) gather(unfinished_[queue].writes[from.array], from);

  if (conflicts.size() > 6) {
    add(WaitForQueue{queue});
    return;
  }
  for (const std::size_t job : conflicts)
    add(dice_.one_in(8) ? Step(WaitForJob{job, WaitForJob::Way::wait}) : Step(After{queue, job}));
}

}  // namespace lull::test
