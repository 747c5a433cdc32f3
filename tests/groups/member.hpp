#pragma once

#include <sys/types.h>

#include <string>

#include "proto/descriptor.hpp"

namespace lull::test {

// A client of a group, in a process of its own. It starts with its program loaded and a first job done.
class Member {
 public:
  enum class Task {
    stream,  // submits tiny jobs until it is dismissed
    dawdle,  // submits one long kernel on `go_on`
  };

  Member(const std::string& device, const std::string& group, const std::string& name, Task task);
  Member(const Member&) = delete;
  ~Member() { kill(); }

  pid_t pid() const { return pid_; }

  void go_on() const;
  // These two return when it has happened.
  void stop() const;
  void kill();
  void resume() const;
  // Lets it end, and returns whether all its results were right.
  bool dismiss();

 private:
  Descriptor line_;
  pid_t pid_ = 0;
};

}  // namespace lull::test
