#pragma once

namespace lull::daemon {

// Sends the cards' temperatures, and again whenever one changes. Throws if NVML is of no use.
[[noreturn]] void report_temperatures(int supervisor);

}  // namespace lull::daemon
