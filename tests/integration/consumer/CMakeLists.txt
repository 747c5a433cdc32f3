# A user's project, which test_installation.py builds against an installed lull.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(lull 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE lull::client)
