// Terms as users write them, in options, variables and the file of saved rules, and as messages.
#pragma once

#include <array>
#include <lull/terms.hpp>
#include <string>
#include <string_view>

namespace lull {

namespace wire {
class Terms;
}

struct TermName {
  const char* name;  // an option without its dashes
  const char* variable;
  const char* value_name;
  const char* help;
};

inline constexpr std::array term_names{
    TermName{"priority", "LULL_PRIORITY", "LEVEL", "low, normal or high"},
    TermName{"limit", "LULL_LIMIT", "PERCENT",
             "Use the device for at most this share of the time, such as 30%"},
    TermName{"max-temp", "LULL_MAX_TEMP", "CELSIUS",
             "Start no kernel while the card is this hot, such as 75"},
    TermName{"delay", "LULL_DELAY", "TIME", "Wait before each kernel, such as 100ms"}};

// `name` is one of `term_names`. `what` names the text in the error.
void parse_term(Terms& terms, std::string_view name, std::string_view text, std::string_view what);
Terms terms_from_variables();

// Such as "priority=low limit=30%".
std::string to_text(const Terms& terms);
std::string_view name_of(Priority priority);

// `base`, with whatever `changes` has a say on.
Terms overlaid(Terms base, const Terms& changes);

// Both throw `invalid_argument` for what is out of range.
wire::Terms to_wire(const Terms& terms);
Terms from_wire(const wire::Terms& message);

}  // namespace lull
