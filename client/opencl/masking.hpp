// Edits a real driver's answers, so that they promise what lull forwards or adds, and no more.
#pragma once

#include "client/opencl/remote/device.hpp"

namespace lull::icd {

remote::Answers mask_platform(remote::Answers answers);
remote::Answers mask_device(remote::Answers answers);

}  // namespace lull::icd
