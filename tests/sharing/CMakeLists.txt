lull_add_test(sharing_tests SOURCES holding_test.cpp LIBRARIES lull_test_daemon)

add_executable(cruncher cruncher.cpp)
target_link_libraries(cruncher PRIVATE lull_test_opencl)
