#include "proto/batch_job.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <boost/crc.hpp>
#include <cctype>
#include <cstdlib>
#include <span>

namespace lull {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Tasks may each be confined to another card, and all know theirs as number 0.
std::string permitted_cards() {
  glob_t nodes{};
  ::glob("/dev/{nvidia[0-9]*,dri/renderD*}", GLOB_BRACE, nullptr, &nodes);
  std::string permitted;
  for (const char* node : std::span(nodes.gl_pathv, nodes.gl_pathc))
    if (::access(node, R_OK | W_OK) == 0) permitted += node;
  ::globfree(&nodes);
  return permitted;
}

}  // namespace

std::optional<std::string> batch_job() {
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}) {
    const std::string job = variable(name);
    if (job.empty()) continue;
    // When a step ends, Slurm kills all that it started.
    const std::string whole = fmt::format("{}\n{}\n{}", job, variable("SLURM_STEP_ID"), permitted_cards());
    boost::crc_32_type checksum;
    checksum.process_bytes(whole.data(), whole.size());
    std::string label = job.substr(0, 12);
    std::erase_if(label, [](unsigned char letter) { return !std::isalnum(letter); });
    return fmt::format("job-{}-{:08x}", label, checksum.checksum());
  }
  return std::nullopt;
}

}  // namespace lull
