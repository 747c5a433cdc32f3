add_executable(group_member member_main.cpp)
target_link_libraries(group_member PRIVATE lull::client lull_proto)

lull_add_test(group_tests
  SOURCES footprint.cpp footprint_test.cpp groups.cpp member.cpp neighbours_test.cpp sharing_test.cpp soak_test.cpp
  LIBRARIES lull_test_daemon)
add_dependencies(group_tests group_member)
