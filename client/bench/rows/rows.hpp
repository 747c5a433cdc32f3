// The rows of the speed table. Each measures lull first and then its baselines, and throws if a result is
// wrong.
#pragma once

#include <array>

#include "client/bench/report.hpp"
#include "client/bench/setup.hpp"

namespace lull::bench {

Findings measure_default_wait(const Setup& setup);
Findings measure_spin_wait(const Setup& setup);
Findings measure_back_to_back(const Setup& setup);
Findings measure_idle(const Setup& setup);
Findings measure_start_up(const Setup& setup);
Findings measure_pinned_transfers(const Setup& setup);
Findings measure_pageable_transfers(const Setup& setup);
Findings measure_pipeline(const Setup& setup);
Findings measure_independent_jobs(const Setup& setup);
Findings measure_dependent_jobs(const Setup& setup);
Findings measure_crowd_of_long_jobs(const Setup& setup);
Findings measure_crowd_of_short_jobs(const Setup& setup);
Findings measure_drop_in_waits(const Setup& setup);
Findings measure_drop_in_queues(const Setup& setup);
Findings measure_drop_in_crowd(const Setup& setup);
Findings measure_drop_in_round_trip(const Setup& setup);
Findings measure_drop_in_reads(const Setup& setup);
Findings measure_drop_in_transfers(const Setup& setup);
Findings measure_urgent_jobs(const Setup& setup);
Findings measure_limits(const Setup& setup);
Findings measure_weights(const Setup& setup);
Findings measure_stalls(const Setup& setup);
Findings measure_block_sizes(const Setup& setup);
Findings measure_units(const Setup& setup);
Findings measure_scale(const Setup& setup);

struct Row {
  enum class Runs { always, on_cuda, if_named };  // on CUDA, because the baseline needs it
  enum class Device { chosen, chosen_under_opencl, cpu };

  const char* id;
  const char* title;
  Findings (*measure)(const Setup&);
  Runs runs = Runs::always;
  Device device = Device::chosen;
};

constexpr Row drop_in_row(const char* id, const char* title, Findings (*measure)(const Setup&)) {
  return {id, title, measure, Row::Runs::always, Row::Device::chosen_under_opencl};
}

inline constexpr std::array all_rows{
    Row{"1", "One job at a time", measure_default_wait},
    Row{"2", "The same, spinning", measure_spin_wait},
    Row{"3", "Back-to-back kernels", measure_back_to_back},
    Row{"4", "Idle", measure_idle},
    Row{"5", "New process to first result", measure_start_up},
    Row{"6", "Transfers from host arrays", measure_pinned_transfers},
    Row{"7", "Transfers from malloc memory", measure_pageable_transfers},
    Row{"8", "Upload, kernel, download", measure_pipeline},
    Row{"9", "Independent tiny jobs", measure_independent_jobs, Row::Runs::on_cuda},
    Row{"10", "Dependent tiny jobs", measure_dependent_jobs, Row::Runs::on_cuda},
    Row{"11", "16 processes, long jobs", measure_crowd_of_long_jobs, Row::Runs::on_cuda},
    Row{"12", "16 processes, short jobs", measure_crowd_of_short_jobs, Row::Runs::on_cuda},
    drop_in_row("13", "An OpenCL program waits for each kernel", measure_drop_in_waits),
    drop_in_row("14", "An OpenCL program queues kernels ahead", measure_drop_in_queues),
    drop_in_row("15", "A group of 8 OpenCL programs", measure_drop_in_crowd),
    Row{"16", "OpenCL round trip on the CPU", measure_drop_in_round_trip, Row::Runs::always,
        Row::Device::cpu},
    Row{"17", "An urgent job beside kernels that fill the chip", measure_urgent_jobs, Row::Runs::on_cuda},
    Row{"18", "A duty-cycle limit", measure_limits},
    Row{"20", "A neighbour acts during a long kernel", measure_stalls, Row::Runs::on_cuda},
    drop_in_row("reads", "An OpenCL program reads after each tiny kernel", measure_drop_in_reads),
    drop_in_row("copies", "An OpenCL program's blocking transfers", measure_drop_in_transfers),
    Row{"weights", "Three clients weighted 1:2:4", measure_weights},
    Row{"blocks", "The automatic work-group size", measure_block_sizes, Row::Runs::if_named},
    Row{"units", "Two shares of the device at once", measure_units, Row::Runs::if_named},
    Row{"scale", "Growth with jobs, clients, queues and buffers", measure_scale, Row::Runs::if_named},
};

}  // namespace lull::bench
