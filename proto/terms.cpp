#include "proto/terms.hpp"

#include <algorithm>
#include <charconv>
#include <lull/options.hpp>

#include "proto/clock.hpp"
#include "proto/fail.hpp"
#include "proto/lull.pb.h"
#include "proto/text.hpp"

namespace lull {
namespace {

constexpr std::array<std::string_view, 3> priority_names{"low", "normal", "high"};
constexpr Duration longest_delay = 24h;

bool is_limit(double share) { return share >= 0.001 && share <= 1; }
bool is_temperature(int celsius) { return celsius == 0 || (celsius >= 20 && celsius <= 120); }

template <class Number>
std::optional<Number> number_before(std::string_view unit, std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || std::string_view(end, text.end()) != unit) return std::nullopt;
  return number;
}

const Terms& checked(const Terms& terms) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) fail(ErrorCode::invalid_argument, "{}", rule);
  };
  require(terms.priority <= Priority::high, "there is no such priority");
  require(is_limit(terms.limit.value_or(1)), "a limit is a share from 0.001 to 1");
  require(is_temperature(terms.max_temp.value_or(0)), "a temperature is from 20 to 120 degrees Celsius");
  require(terms.delay.value_or(0s) >= 0s && terms.delay <= longest_delay, "a delay is from 0 to 24 hours");
  return terms;
}

}  // namespace

void parse_term(Terms& terms, std::string_view name, std::string_view text, std::string_view what) {
  const auto require = [&](bool holds, const char* kind) {
    if (!holds) fail(ErrorCode::invalid_argument, "{} takes {}, not '{}'", what, kind, printable(text));
  };
  if (name == "priority") {
    const auto* found = std::ranges::find(priority_names, text);
    require(found != priority_names.end(), "low, normal or high");
    terms.priority = Priority(found - priority_names.begin());
  } else if (name == "limit") {
    terms.limit = number_before<double>("%", text).value_or(0) / 100;
    require(is_limit(*terms.limit), "a share from 0.1% to 100%, such as 30%");
  } else if (name == "max-temp") {
    terms.max_temp = number_before<int>("", text).value_or(-1);
    require(is_temperature(*terms.max_temp), "degrees Celsius from 20 to 120, or 0 for none");
  } else if (name == "delay") {
    terms.delay = parse_duration(text, what);
    require(terms.delay <= longest_delay, "at most 24h");
  } else {
    fail(ErrorCode::invalid_argument, "'{}' is not priority, limit, max-temp or delay", printable(name));
  }
}

Terms terms_from_variables() {
  Terms terms;
  for (const TermName& term : term_names)
    if (const char* text = std::getenv(term.variable); text && *text)
      parse_term(terms, term.name, text, term.variable);
  return terms;
}

std::string_view name_of(Priority priority) { return priority_names.at(std::size_t(priority)); }

std::string to_text(const Terms& terms) {
  std::string text;
  if (terms.priority) text += fmt::format(" priority={}", name_of(*terms.priority));
  if (terms.limit) text += fmt::format(" limit={:g}%", *terms.limit * 100);
  if (terms.max_temp) text += fmt::format(" max-temp={}", *terms.max_temp);
  if (terms.delay)
    text +=
        *terms.delay % 1ms == 0s
            ? fmt::format(" delay={}ms", *terms.delay / 1ms)
            : fmt::format(" delay={}us", std::chrono::ceil<std::chrono::microseconds>(*terms.delay).count());
  if (terms.is_paused == true) text += " paused";
  return text.erase(0, 1);
}

Terms overlaid(Terms base, const Terms& changes) {
  if (changes.priority) base.priority = changes.priority;
  if (changes.limit) base.limit = changes.limit;
  if (changes.max_temp) base.max_temp = changes.max_temp;
  if (changes.delay) base.delay = changes.delay;
  if (changes.is_paused) base.is_paused = changes.is_paused;
  return base;
}

wire::Terms to_wire(const Terms& terms) {
  checked(terms);
  wire::Terms message;
  if (terms.priority) message.set_priority(std::uint32_t(*terms.priority));
  if (terms.limit) message.set_limit(*terms.limit);
  if (terms.max_temp) message.set_max_temp(*terms.max_temp);
  if (terms.delay) message.set_delay_ns(terms.delay->count());
  if (terms.is_paused) message.set_is_paused(*terms.is_paused);
  return message;
}

Terms from_wire(const wire::Terms& message) {
  Terms terms;
  if (message.has_priority())
    terms.priority = Priority(std::min<std::uint32_t>(message.priority(), UINT8_MAX));
  if (message.has_limit()) terms.limit = message.limit();
  if (message.has_max_temp()) terms.max_temp = int(message.max_temp());
  if (message.has_delay_ns()) terms.delay = Duration(message.delay_ns());
  if (message.has_is_paused()) terms.is_paused = message.is_paused();
  return checked(terms);
}

}  // namespace lull
