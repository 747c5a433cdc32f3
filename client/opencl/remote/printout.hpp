#pragma once

#include <sys/types.h>

#include "proto/descriptor.hpp"

namespace lull::remote {

// What kernels print. The worker appends it to a file in memory, and we pass it on to whatever standard
// output is by then, so a program may redirect that and a slow reader holds up no worker.
class Printout {
 public:
  Printout();

  int descriptor() const { return file_.get(); }
  void pass_on();

 private:
  Descriptor file_;
  off_t passed_on_ = 0;
};

}  // namespace lull::remote
