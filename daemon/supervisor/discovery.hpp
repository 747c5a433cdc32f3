#pragma once

#include "daemon/device/back_ends.hpp"
#include "daemon/supervisor/search.hpp"

namespace lull::daemon {

// Knows the devices that each set of driver variables leads to. It looks again only when asked, so an idle
// daemon never wakes.
class Discovery {
 public:
  struct Findings {
    wire::Devices devices;
    Environment detour;  // see `Search`
    TimePoint time;
  };
  using OnFound = std::function<void(const Findings&)>;

  Discovery(EventLoop& loop, Children& children, const Settings& settings)
      : loop_(loop), children_(children), settings_(settings) {}

  // Calls back at once if the answer is known, and there is no sign that it has changed.
  void find(const Environment& driver_variables, OnFound on_found);

  // The next `find` looks again.
  void doubt(const Environment& driver_variables);

 private:
  struct BackEnd {
    Search::Listing listing;
    std::unique_ptr<Search> search;
    bool is_awaited = false;
  };
  struct Survey {
    Environment driver_variables;
    std::vector<std::filesystem::path> telltales;
    std::string state_of_telltales;
    bool is_in_doubt = false;
    Duration recheck_interval{};
    TimePoint next_recheck;
    std::array<BackEnd, back_end_names.size()> back_ends;
    std::vector<OnFound> waiting;
    std::vector<wire::Device> ever_found;
    std::shared_ptr<const Findings> findings;

    bool is_awaited() const;
  };

  Survey& survey_for(const Environment& driver_variables);
  void refresh(Survey& survey);
  void search(Survey& survey, std::size_t index, bool is_awaited);
  static void conclude(Survey& survey);

  EventLoop& loop_;
  Children& children_;
  const Settings& settings_;
  std::map<Environment, Survey> surveys_;
};

}  // namespace lull::daemon
