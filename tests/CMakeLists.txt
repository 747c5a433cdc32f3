find_package(GTest REQUIRED CONFIG)

# Tests compile in half the time.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

add_library(lull_test_support STATIC support/scratch.cpp)
target_link_libraries(lull_test_support PUBLIC lull_proto GTest::gtest_main GTest::gmock)

add_library(lull_test_daemon STATIC support/on_device.cpp support/private_daemon.cpp)
target_link_libraries(lull_test_daemon PUBLIC lull_test_support lull::client)
add_dependencies(lull_test_daemon lulld)

# lull_add_test(NAME SOURCES .. LIBRARIES ..)
function(lull_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE lull_test_support ${TEST_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 FIXTURES_REQUIRED sanitizers)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
