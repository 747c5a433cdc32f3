// Usage: first-result-lull DEVICE SOURCE
#include <lull/lull.hpp>

#include "saxpy_job.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return lull::bench::run_reporting_errors([&] {
    lull::bench::SaxpyJob job;
    const auto gpu = lull::connect({.device = argv[1]});
    const auto saxpy = gpu.compile_file(argv[2]).kernel("saxpy");
    saxpy(lull::over(job.count), job.a, job.x, job.y, job.count);
    job.check_and_report();
  });
}
