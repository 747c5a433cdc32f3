// Two shares that work at once, beside the smaller one alone.
#include <future>

#include "client/bench/rows/rows.hpp"
#include "client/bench/sides.hpp"

namespace lull::bench {
namespace {

constexpr std::string_view busy_kernel = R"(#include "portable.h"
KERNEL void busy(GLOBAL uint* sums, uint turns) {
  uint sum = 1;
  for (uint turn = 0; turn < turns; ++turn) sum = sum * 31 + (sum >> 7);
  sums[get_global_id(0)] = sum;
})";

class Share {
 public:
  Share(const Setup& setup, std::uint32_t units)
      : setup_(setup),
        client_(connect({.device = setup.chosen.id, .units = units})),
        kernel_(client_
                    .compile_file(setup.write_source("busy", busy_kernel),
                                  {.options = {"-I" + installed_file(LULL_BIN_TO_KERNELS).string()}})
                    .kernel()),
        sums_(client_.buffer<unsigned>(setup.chosen.is_gpu ? 1 << 22 : 1 << 14)) {
    run_one();
  }

  double units() const { return kernel_.device().compute_units; }

  // Jobs a second, for each unit.
  double rate() const {
    const auto start = Clock::now();
    int jobs = 0;
    for (; Clock::now() - start < 5 * setup_.case_time || !jobs; ++jobs) run_one();
    const Seconds took = Clock::now() - start;
    unsigned sum = 1;
    for (unsigned turn = 0; turn < turns; ++turn) sum = sum * 31 + (sum >> 7);
    verify(sums_.to_vector() == std::vector(sums_.size(), sum), "a share's result");
    return jobs / took.count() / units();
  }

 private:
  static constexpr unsigned turns = 1000;

  void run_one() const { kernel_(grid(sums_.size() / 256, 256), sums_, turns); }

  const Setup& setup_;
  Client client_;
  Kernel kernel_;
  Buffer<unsigned> sums_;
};

struct Rates {
  double alone, small, large, small_units, large_units;
};

}  // namespace

Findings measure_units(const Setup& setup) {
  const PrivateDaemon daemon(setup);
  const Rates rates = in_child(setup.patience, [&] {
    const std::uint32_t all = setup.chosen.compute_units;
    const Share small(setup, std::max(all / 8, 1U));
    const Share large(setup, std::max(all / 3, 1U));
    const double alone = small.rate();
    auto of_large = std::async(std::launch::async, [&] { return large.rate(); });
    return Rates{alone, small.rate(), of_large.get(), small.units(), large.units()};
  });
  const auto finding = [&](const char* size, double units, double rate) {
    return CaseResult{
        std::string(size) + ", " + std::to_string(int(units)) + " units",
        {{"lull", {{"jobs_per_s", rate * units}}}, {"alone", {{"jobs_per_s", rates.alone * units}}}},
        {{"rate", rate / rates.alone, "x", at_least, 0.9}}};
  };
  return {
      {finding("small", rates.small_units, rates.small), finding("large", rates.large_units, rates.large)},
      {"`alone` is the small share's rate with the device otherwise idle, scaled by the count of units"}};
}

}  // namespace lull::bench
