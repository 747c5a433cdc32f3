// What a row found, and how that is printed.
#pragma once

#include <lull/status.hpp>
#include <string>
#include <vector>

#include "client/bench/meter.hpp"

namespace lull::bench {

// One number, or several that belong together, such as percentiles. The name ends with the unit.
struct Quantity {
  struct Part {
    std::string name;
    double value;
  };

  Quantity(std::string name, std::vector<Part> parts) : name(std::move(name)), parts(std::move(parts)) {}
  Quantity(std::string name, double value) : name(std::move(name)), parts{Part{"", value}} {}

  std::string name;
  std::vector<Part> parts;
};

// What the whole has beyond client and worker is the supervisor's.
Quantity cpu_percent(const Usage& usage);
Quantity added_us(const Spread& spread);

// The figures of lull, or of one baseline.
struct Figures {
  std::string side;
  std::vector<Quantity> quantities;
};

Figures job_figures(const std::string& side, const Throughput& jobs);
Figures byte_figures(const std::string& side, const Throughput& bytes);

struct Target {
  enum class Bound { at_most, at_least };

  std::string name;
  double value;
  std::string unit;  // "x" for lull's figure over the baseline's
  Bound bound;
  double limit;

  bool met() const { return bound == Bound::at_most ? value <= limit : value >= limit; }
};
inline constexpr Target::Bound at_most = Target::Bound::at_most;
inline constexpr Target::Bound at_least = Target::Bound::at_least;

struct CaseResult {
  std::string name;
  std::vector<Figures> sides;  // lull's first
  std::vector<Target> targets;
};

// A row has findings only if all results on all sides were right.
struct Findings {
  std::vector<CaseResult> cases;
  std::vector<std::string> notes;
};

struct RowResult {
  std::string id;  // a number, or a name
  std::string title;
  bool judged;  // it ran on the kind of device that its targets are for
  Findings findings;
  std::string error;
};

struct Report {
  DeviceInfo device;
  bool judged;  // the targets of the native rows are for CUDA
  std::vector<std::string> left_out;
  std::vector<RowResult> rows;
};

std::string heading_text(const Report& report);
std::string row_text(const RowResult& row);
std::string summary_text(const Report& report);

std::string to_json(const Report& report);

}  // namespace lull::bench
