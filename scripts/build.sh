# shellcheck shell=bash
# Sourced by the other scripts. LULL_BUILD_DIR names the build folder, by default build/ in the checkout.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build_dir=$(realpath --canonicalize-missing "${LULL_BUILD_DIR:-$root/build}")

# Takes options for CMake. A folder that is configured already keeps its generator.
build() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build_dir" --log-level=NOTICE "$@"
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
