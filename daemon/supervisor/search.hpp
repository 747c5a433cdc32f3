#pragma once

#include <list>

#include "daemon/supervisor/children.hpp"
#include "proto/lull.pb.h"

namespace lull::daemon {

// Lists the devices of one back end, in throwaway processes. OpenCL's loader enters every vendor's driver,
// so if that crashes or is slow, each is tried alone and the sound ones are listed without the others.
// Dropping it kills the processes.
class Search {
 public:
  struct Listing {
    wire::Devices devices;
    Environment detour;  // the further variables that keep a worker out of the unsound drivers
    bool has_hung = false;
  };
  // It may drop the search.
  using OnDone = std::function<void(Listing)>;

  Search(EventLoop& loop, Children& children, Duration timeout, std::string_view back_end,
         Environment driver_variables, OnDone on_done);
  Search(const Search&) = delete;

 private:
  struct Probe {
    std::string library;  // if it tries one alone
    Subscription leash;
    std::unique_ptr<Channel> channel;
    Subscription timeout;
    bool is_done = false;
    wire::Devices devices;
    std::string mishap;  // a crash or a hang
  };

  void start(Probe& probe, const Environment& detour);
  void try_each_driver();
  void review();
  void finish(const Probe& probe);
  wire::Devices problem(std::string_view reason) const;

  EventLoop& loop_;
  Children& children_;
  const Duration timeout_;
  const std::string back_end_;
  const Environment driver_variables_;
  OnDone on_done_;

  Probe of_all_;
  Subscription impatience_;
  std::list<Probe> of_each_;
  std::optional<Probe> of_the_sound_;
  Listing listing_;
};

}  // namespace lull::daemon
