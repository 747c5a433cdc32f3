// Row 20: three parties share a context. One runs a long kernel, one runs short jobs all along, and meanwhile
// the third does something for which the driver would stop everyone. With lull they are the processes of a
// group, and without it the threads of one process.
#include <unistd.h>

#include <future>
#include <thread>

#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"
#include "client/bench/words.hpp"
#include "kernel_source.hpp"
#include "proto/fail.hpp"

namespace lull::bench {
namespace {

enum class Act { rests, loads, frees, dies };
constexpr std::array act_names{"rests", "loads", "frees", "dies"};

struct Scene {
  Act act;
  std::chrono::milliseconds kernel_time;

  std::string name() const { return fmt::format("{} in {} ms", act_names[int(act)], kernel_time.count()); }

  // Differs between scenes, so that none finds it loaded already.
  Word signature() const { return kernel_time.count(); }
  std::string late_program() const {
    return fmt::format("{}\nKERNEL void stamp(GLOBAL uint* word) {{ *word = {}; }}\n", kernel_source,
                       signature());
  }
  std::filesystem::path late_file(const Setup& setup) const {
    return setup.write_source(fmt::format("late{}", signature()), late_program());
  }
};
constexpr std::array scenes{Scene{Act::rests, 300ms}, Scene{Act::loads, 300ms}, Scene{Act::loads, 170ms},
                            Scene{Act::frees, 300ms}, Scene{Act::dies, 300ms}};

// More than a client keeps for reuse, or the worker would hear nothing of the free.
constexpr std::size_t freed_words = words_in_mebibytes(640);

// A load counts until the new kernel has run, because drivers put part of it off until then.
std::function<void()> prepare_act(const LullSide& side, Scene scene) {
  const Kernel add_value = side.program.kernel("add_value");
  if (scene.act == Act::loads) {
    const auto word = side.client.buffer<Word>(1);
    add_value(grid(1, 1), word, Word(1));
    return [&side, word, scene, file = scene.late_file(side.setup)] {
      side.client.compile_file(file).kernel("stamp")(grid(1, 1), word);
      verify(word.to_vector()[0] == scene.signature(), "the loaded kernel did not run");
    };
  }
  const auto held = std::make_shared<std::vector<Memory>>();
  *held = {side.client.buffer<Word>(freed_words), side.client.host_array<Word>(freed_words)};
  for (const Memory& memory : *held) add_value(grid(1, 1), memory.slice(0, 1), Word(1));
  return [held, scene] {
    if (scene.act == Act::frees) held->clear();
    if (scene.act == Act::dies) ::_exit(0);  // with no goodbye, which is all that the daemon sees of a crash
  };
}

std::function<void()> prepare_act(const DirectSide& side, Scene scene) {
  direct::Driver& driver = *side.driver;
  if (scene.act == Act::loads)
    return
        [&, scene, word = side.allocate_zeroed(sizeof(Word)), binary = driver.compile(scene.late_program())] {
          driver.launch(side.stream, driver.function(driver.load(binary), "stamp"), {1, 1}, {word});
          verify(side.to_vector<Word>(word)[0] == scene.signature(), "the loaded kernel did not run");
        };
  if (scene.act == Act::frees)
    return [&, held = driver.allocate(freed_words * sizeof(Word))] { driver.release(held); };
  return [] {};
}

enum Role : std::size_t { long_runner, short_runner, actor, roles };
using Times = std::array<Seconds, roles>;

// What a party does once all are ready. A runner returns the most that one of its jobs lost, and the actor
// how long it took.
template <class Side>
std::function<Seconds()> prepare_part(const Side& side, Scene scene, std::size_t role) {
  if (role == actor)
    return [scene, act = prepare_act(side, scene)] {
      std::this_thread::sleep_for(scene.kernel_time / 6);
      const auto start = Clock::now();
      act();
      return since(start);
    };
  // The short jobs outlast the kernel, in case a stall was only put off.
  const Seconds time = role == long_runner ? 0ms : scene.kernel_time + 100ms;
  const Hold hold = role == long_runner ? Hold{scene.kernel_time} : Hold{100us};
  return [time, jobs = std::make_shared<HoldJobs>(side, hold, hold.jobs_in(time))] {
    jobs->round_trips_for(time);
    return jobs->added_latency().worst;
  };
}

Times play_in_group(const Setup& setup, Scene scene) {
  const Barrier ready(roles);
  const Barrier over(scene.act == Act::dies ? roles - 1 : roles);  // leaving would be another act
  const auto times = in_children(roles, setup.patience, [&](std::size_t role) {
    const LullSide side(setup, {.group = "neighbours"});
    const auto part = prepare_part(side, scene, role);
    ready.arrive_and_wait();
    const Seconds time = part();
    over.arrive_and_wait();
    return time;
  });
  return {times[long_runner], times[short_runner], times[actor]};
}

auto play_all_in_group(const Setup& setup) {
  // An earlier daemon fills the compile cache, so that the scenes time loading and not compiling.
  on_lull(setup, {}, [&](const LullSide& side) {
    for (const Scene scene : scenes)
      if (scene.act == Act::loads) side.client.compile_file(scene.late_file(setup));
    return true;
  });
  const PrivateDaemon daemon(setup);
  return for_each_case(scenes, [&](Scene scene) { return play_in_group(setup, scene); });
}

std::optional<Times> play_in_threads(const DirectSide& first, Scene scene) {
  if (scene.act == Act::dies) return std::nullopt;  // a thread cannot die alone
  std::vector<DirectSide> sides(roles, first);
  std::array<std::function<Seconds()>, roles> parts;
  for (std::size_t role = 0; role < roles; ++role) {
    sides[role].stream = first.driver->new_stream();
    parts[role] = prepare_part(sides[role], scene, role);
  }
  std::array<std::future<Seconds>, roles> times;
  for (std::size_t role = 0; role < roles; ++role)
    times[role] = std::async(std::launch::async, [&, role] {
      first.driver->adopt_thread();
      return parts[role]();
    });
  return Times{times[long_runner].get(), times[short_runner].get(), times[actor].get()};
}

Figures figures(const std::string& side, const Times& times) {
  return {side,
          {Quantity("lost_ms", {{"short", in_ms(times[short_runner])}, {"long", in_ms(times[long_runner])}}),
           Quantity("act_ms", in_ms(times[actor]))}};
}

std::vector<Target> targets(Scene scene, const Times& times) {
  if (scene.act == Act::rests) return {};  // it shows the machine's own noise
  std::vector<Target> all{
      {"others", in_ms(std::max(times[short_runner], times[long_runner])), "ms", at_most, 2}};
  // Only the loader may wait for the kernel. Unmapping takes a while too, but not nearly as long.
  const Seconds allowed = scene.act == Act::loads ? scene.kernel_time : scene.kernel_time / 10;
  if (scene.act != Act::dies) all.push_back({"act", in_ms(times[actor]), "ms", at_most, in_ms(allowed)});
  return all;
}

}  // namespace

Findings measure_stalls(const Setup& setup) {
  const auto ours = play_all_in_group(setup);
  const auto theirs = on_driver(setup, direct::Waiting::blocking, [](const DirectSide& side) {
    return for_each_case(scenes, [&](Scene scene) { return play_in_threads(side, scene); });
  });

  Findings findings;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    findings.cases.push_back({scenes[i].name(), {figures("lull", ours[i])}, targets(scenes[i], ours[i])});
    if (theirs[i]) findings.cases.back().sides.push_back(figures("direct", *theirs[i]));
  }
  return findings;
}

}  // namespace lull::bench
