// A client in a process of its own, for tests to stop and kill. See member.hpp.
//
//   group_member DEVICE GROUP NAME KERNELS_FOLDER stream|dawdle
#include <poll.h>
#include <unistd.h>

#include <cstdio>

#include "tests/groups/chain.hpp"

namespace lull::test {
namespace {

// About a second on a CPU, and a few on a GPU.
constexpr unsigned long_while = 600'000'000;

void say_ready() {
  if (::write(STDOUT_FILENO, "\n", 1) != 1) throw std::runtime_error("the test is gone");
}

// The test's death dismisses it too.
bool is_dismissed(int timeout_ms) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return ::poll(&input, 1, timeout_ms) > 0;
}

bool stream(const Client& client, const Program& program) {
  Chain chain(client, program);
  chain.extend(1);
  if (!chain.is_right()) return false;
  say_ready();
  // It waits now and then, or it would spend its life asleep on a full queue.
  for (unsigned round = 1; !is_dismissed(0); ++round) {
    chain.extend(200);
    if (round % 4 == 0 && !chain.is_right()) return false;
  }
  return chain.is_right();
}

// Says that it is ready before it submits the long kernel, and submits it once it is told to go on.
bool dawdle(const Client& client, const Program& program) {
  const Queue queue = client.queue();
  const auto on_device = client.buffer<unsigned>(1);
  const auto on_host = client.host_array<unsigned>(1);
  const auto submit = [&](unsigned turns) {
    return queue.submit(program.kernel("dawdle"), grid(1, 1), on_device, on_host, turns);
  };
  submit(0).wait();
  say_ready();
  if (char go = 0; ::read(STDIN_FILENO, &go, 1) != 1) return false;
  submit(long_while);
  return is_dismissed(-1);
}

bool run(const std::vector<std::string>& words) {
  const std::string& device = words.at(0);
  const Client client = connect({.device = device, .group = words.at(1), .name = words.at(2)});
  const Program program =
      client.compile("#include \"portable.h\"\n" + std::string(chain_source),
                     {.language = device.starts_with("cuda") ? Language::cuda : Language::opencl,
                      .options = {"-I" + words.at(3)}});
  return words.at(4) == "stream" ? stream(client, program) : dawdle(client, program);
}

}  // namespace
}  // namespace lull::test

int main(int argc, char** argv) {
  try {
    return lull::test::run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "group_member: %s\n", error.what());
    return 2;
  }
}
