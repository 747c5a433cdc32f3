#pragma once

namespace lull::cli {

// Sets this process's variables so that an OpenCL loader finds only lull's driver, and keeps the
// user's own choice of drivers for the workers. Harmless if it was done before.
void choose_drop_in_driver();

}  // namespace lull::cli
