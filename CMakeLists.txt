cmake_minimum_required(VERSION 3.25)
project(lull VERSION 0.1.0 DESCRIPTION "Runs GPU jobs while the CPU sleeps" LANGUAGES CXX)

option(LULL_TESTS "Build the tests" OFF)
option(LULL_CUDA "Build the CUDA back end, if the toolkit is there" ON)
option(LULL_FUZZ "Link the fuzz targets with libFuzzer, as the fuzz preset does" OFF)
set(LULL_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(GNUInstallDirs)
include(cmake/build_settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/package.cmake)

add_subdirectory(proto)
add_subdirectory(daemon)
add_subdirectory(client)
add_subdirectory(kernels)
add_subdirectory(systemd)

if(LULL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
