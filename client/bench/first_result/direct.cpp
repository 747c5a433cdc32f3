// Usage: first-result-direct cuda|opencl ORDINAL BINARY
#include "client/bench/direct/driver.hpp"
#include "proto/files.hpp"
#include "proto/limits.hpp"
#include "saxpy_job.hpp"

int main(int argc, char** argv) {
  using namespace lull::bench;
  if (argc != 4) return 2;
  const int status = run_reporting_errors([&] {
    SaxpyJob job;
    const direct::Address address{std::string_view(argv[1]) == "cuda", std::stoi(argv[2])};
    const auto driver = direct::open(address, direct::Waiting::spin);
    const auto saxpy =
        driver->function(driver->load(lull::read_file(argv[3], lull::max_source_bytes)), "saxpy");
    const auto stream = driver->new_stream();
    const auto x = driver->allocate(job.count * sizeof(float));
    const auto y = driver->allocate(job.count * sizeof(float));
    driver->upload(stream, job.x.data(), x);
    driver->upload(stream, job.y.data(), y);
    driver->launch(stream, saxpy, {job.count / 256, 256}, {job.a, x, y, job.count});
    driver->download(stream, y, job.y.data());
    driver->finish(stream);
    job.check_and_report();
  });
  // The driver's objects are left to the end of the process, which a leak checker would object to.
  std::fflush(stdout);
  std::_Exit(status);
}
