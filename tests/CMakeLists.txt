find_package(GTest REQUIRED CONFIG)

add_library(lull_test_support STATIC support/scratch.cpp)
target_link_libraries(lull_test_support PUBLIC lull_proto GTest::gtest_main GTest::gmock)

# lull_add_test(NAME SOURCES .. LIBRARIES ..)
function(lull_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE lull_test_support ${TEST_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

add_subdirectory(compile)
add_subdirectory(kernels)
add_subdirectory(cli)
