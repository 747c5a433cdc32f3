#include "tests/property/script.hpp"

#include <fmt/core.h>

#include "tests/property/kernels.hpp"

namespace lull::test {
namespace {

template <class Enum, class... Names>
const char* pick_name(Enum value, Names... names) {
  return std::array{names...}.at(std::size_t(value));
}

std::string text(const Slice& slice) {
  return fmt::format("a{}[{}:{}]", slice.array, slice.first, slice.end());
}

std::string text(const Shape& shape) {
  const auto& [x, y, z] = shape.block;
  if (!x) return fmt::format("over({})", shape.items[0]);
  return fmt::format("grid({}x{}x{}, {}x{}x{})", shape.items[0] / x, shape.items[1] / y, shape.items[2] / z,
                     x, y, z);
}

std::string text(const NewArray& step) {
  return fmt::format("a{} = {}({})", step.array, pick_name(step.storage, "buffer", "host_array", "vector"),
                     step.count);
}

std::string text(const NewQueue& step) {
  return fmt::format("q{} = queue({}, {}{})", step.queue, step.options.unordered ? "unordered" : "ordered",
                     pick_name(step.options.wait.value_or(Wait::automatic), "auto", "block", "yield", "spin"),
                     step.options.timed ? ", timed" : "");
}

std::string text(const NewProgram& step) { return fmt::format("program = compile(FACTOR={})", step.factor); }

std::string text(const Launch& step) {
  return fmt::format("{}{}({}, {}, {}to {}{}, salt {})",
                     step.way == Launch::Way::call ? "" : fmt::format("q{}.", step.queue),
                     pick_name(step.way, "submit", "try_submit", "call"), name_of(step.operation),
                     text(step.shape), step.from.count ? "from " + text(step.from) + ", " : "", text(step.to),
                     step.passes_whole ? " by index" : "", step.salt);
}

std::string text(const Copy& step) {
  return fmt::format("q{}.copy({}, {})", step.queue, text(step.from), text(step.to));
}

std::string text(const After& step) { return fmt::format("q{}.after(#{})", step.queue, step.job); }

std::string text(const WaitForJob& step) {
  return fmt::format("#{}.{}", step.job,
                     pick_name(step.way, "wait()", "wait_for() until true", "done() until true"));
}

std::string text(const WaitForQueue& step) { return fmt::format("q{}.wait()", step.queue); }
std::string text(const WaitForMemory& step) { return text(step.slice) + ".wait()"; }

std::string text(const Write& step) {
  return fmt::format("write {}, salt {}{}", text(step.to), step.salt, step.is_direct ? ", by address" : "");
}

std::string text(const Read& step) {
  return "check " + text(step.from) + (step.is_direct ? " by address" : "");
}

std::string line(const Script& script, std::size_t index) {
  return fmt::format("{:>7}  {}\n", fmt::format("#{}", index),
                     std::visit([](const auto& step) { return text(step); }, script[index]));
}

Slice written_by(const Step& step) {
  if (const auto* launch = std::get_if<Launch>(&step)) return launch->to;
  if (const auto* copy = std::get_if<Copy>(&step)) return copy->to;
  if (const auto* write = std::get_if<Write>(&step)) return write->to;
  if (const auto* made = std::get_if<NewArray>(&step)) return {made->array, 0, UINT32_MAX};
  return {};
}

}  // namespace

std::string describe(const Script& script) {
  constexpr std::size_t shown_at_each_end = 4;
  std::string lines;
  for (std::size_t index = 0; index < script.size();) {
    const auto* first = std::get_if<Launch>(&script[index]);
    std::size_t end = index + 1;
    for (; first && end < script.size(); ++end)
      if (const auto* next = std::get_if<Launch>(&script[end]); !next || next->queue != first->queue) break;
    if (end - index > 3 * shown_at_each_end) {
      for (std::size_t shown = 0; shown < shown_at_each_end; ++shown) lines += line(script, index++);
      lines += fmt::format("         ... {} more\n", end - shown_at_each_end - index);
      index = end - shown_at_each_end;
    }
    while (index < end) lines += line(script, index++);
  }
  return lines;
}

std::string describe_writers(const Script& script, std::size_t step, const Slice& part) {
  std::string lines;
  for (int left = 8; left && step-- > 0;) {
    if (!written_by(script[step]).overlaps(part)) continue;
    lines.insert(0, line(script, step));
    left = std::holds_alternative<NewArray>(script[step]) ? 0 : left - 1;
  }
  return lines;
}

}  // namespace lull::test
