#include <fmt/format.h>

#include <algorithm>

#include "client/cli/call.hpp"
#include "client/cli/client_variables.hpp"
#include "client/cli/json.hpp"
#include "client/cli/source_file.hpp"
#include "client/cli/verbs.hpp"
#include "proto/fail.hpp"
#include "proto/text.hpp"
#include "proto/units.hpp"

namespace lull::cli {
namespace {

Extent parse_extent(std::string_view text, std::string_view option) {
  const std::vector<std::uint64_t> sizes = parse_counts(text, ',', option);
  if (sizes.size() == 1) return sizes[0];
  if (sizes.size() == 2) return {sizes[0], sizes[1]};
  if (sizes.size() == 3) return {sizes[0], sizes[1], sizes[2]};
  fail(ErrorCode::invalid_argument, "{} takes one to three sizes, not {}", option, sizes.size());
}

Shape shape_of(const RunOptions& options) {
  if (!options.over && !options.grid)
    fail(ErrorCode::invalid_argument, "say how many work-items to run: --over N, or --grid N --block M");
  Shape shape = options.grid ? grid(parse_extent(*options.grid, "--grid"),
                                    parse_extent(options.block.value(), "--block"))
                             : over(parse_extent(*options.over, "--over"));
  if (options.over && options.block) shape = shape.in_blocks_of(parse_extent(*options.block, "--block"));
  return shape.with_shared(parse_count(options.shared, "--shared"));
}

Client connect_as(const RunOptions& options) {
  const Terms terms = terms_of(options.terms);
  return connect(
      {.device = options.device.value_or(""),
       .wait = options.wait ? std::optional(parse_wait(*options.wait)) : std::nullopt,
       .group = options.group.value_or(""),
       .name = "lull run " + std::filesystem::path(options.file).filename().string(),
       .timeout =
           options.timeout ? std::optional(parse_duration(*options.timeout, "--timeout")) : std::nullopt,
       .units = options.units ? std::optional(parse_units(*options.units, "--units")) : std::nullopt,
       .priority = terms.priority,
       .limit = terms.limit,
       .max_temp = terms.max_temp,
       .delay = terms.delay});
}

Kernel compile(const Client& client, const RunOptions& options) {
  const Program program = compile_source_file(client, options);
  return options.kernel.empty() ? program.kernel() : program.kernel(options.kernel);
}

// Only the last run is timed on the device, because timing would keep the others from being batched.
RunReport execute(const Client& client, const Kernel& kernel, const Shape& shape, Call& call,
                  std::uint64_t runs) {
  const Queue timed = client.queue({.timed = true});
  const auto start = std::chrono::steady_clock::now();
  if (runs > 1) {
    const Queue plain = client.queue();
    call.move_to_device(plain);
    for (std::uint64_t run = 1; run < runs; ++run) plain.enqueue(kernel, shape, call.arguments());
    plain.wait();
  }
  const JobTimes last = timed.enqueue(kernel, shape, call.arguments())->times();
  call.fetch_outputs(timed);
  timed.wait();
  return {.kernel = kernel.signature().name,
          .device = kernel.device(),
          .runs = runs,
          .time = std::chrono::steady_clock::now() - start,
          .kernel_time = last.running,
          .outputs = call.outputs().names()};
}

std::string format_time(Seconds time) {
  const double seconds = time.count();
  if (seconds < 1e-3) return fmt::format("{:.1f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

void print_text(const RunReport& report) {
  fmt::print("{} on {} ({}): {}{}, kernel {}\n", printable(report.kernel), report.device.id,
             printable(report.device.name), report.runs > 1 ? fmt::format("{} runs in ", report.runs) : "",
             format_time(report.time), report.kernel_time ? format_time(*report.kernel_time) : "-");
}

}  // namespace

void run(const RunOptions& options, Format format) {
  const Shape shape = shape_of(options);
  const std::uint64_t runs = parse_count(options.repeat, "--repeat");
  if (runs == 0) fail(ErrorCode::invalid_argument, "--repeat must be at least 1");
  std::vector<Operand> operands(options.arguments.size());
  std::ranges::transform(options.arguments, operands.begin(), parse_operand);

  const Client client = connect_as(options);
  const Kernel kernel = compile(client, options);
  // The library words the refusal of a wrong count, and no file need be read for it.
  if (operands.size() != kernel.signature().parameters.size())
    kernel.run(shape, std::vector<Argument>(operands.size(), nullptr));
  Call call(client, kernel.signature(), operands);
  if (const std::string warning = kernel.warning_for(shape); !warning.empty())
    fmt::print(stderr, "lull: warning: {}\n", warning);

  RunReport report;
  try {
    report = execute(client, kernel, shape, call, runs);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument) throw;
    // The library names the parameter, but knows no files.
    fail(error.code(), "{}\n  in the call {}({})", error.what(), kernel.signature().name,
         fmt::join(options.arguments, ", "));
  }
  call.outputs().save();
  if (format == Format::json) return print_json(report);
  print_text(report);
}

}  // namespace lull::cli
