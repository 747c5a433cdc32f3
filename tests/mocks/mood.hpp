// How a mock driver starts. The folder that OPENCL_MOCK names holds a file for each kind of process, "worker"
// and "probe", with a word in it. One with ".once" after its name goes first, and is used up.
#pragma once

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace lull::test {

inline std::string mock_file(const std::string& name) {
  const char* folder = std::getenv("OPENCL_MOCK");
  return std::filesystem::path(folder ? folder : "/") / name;
}

inline std::string first_line(const std::string& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

// Notes the start, and acts out the words that all drivers know. Returns the word.
inline std::string start_in_mood() {
  using namespace std::chrono_literals;
  std::array<char, 16> name{};
  ::prctl(PR_GET_NAME, name.data());
  const std::string file = mock_file(std::string(name.data()) == "lull-worker" ? "worker" : "probe");
  std::ofstream(file + ".starts", std::ios::app) << ::getpid() << '\n';
  std::string mood = first_line(file + ".once");
  if (::unlink((file + ".once").c_str())) mood = first_line(file);

  if (mood == "hang") std::this_thread::sleep_for(10min);
  if (mood == "crash") std::raise(SIGSEGV);
  if (mood == "killed") std::raise(SIGKILL);
  if (mood == "fragile")
    std::thread([] {
      while (::unlink(mock_file("blow").c_str())) std::this_thread::sleep_for(5ms);
      // LLVM has a handler by now.
      std::signal(SIGSEGV, SIG_DFL);
      std::raise(SIGSEGV);
    }).detach();
  return mood;
}

}  // namespace lull::test
