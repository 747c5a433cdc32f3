lull_add_test(integration_tests
  SOURCES back_ends_test.cpp descriptors_test.cpp raw_client.cpp ring_records_test.cpp
  LIBRARIES lull_test_daemon)

# Never built here. It gives the linter a compile command for the file.
add_library(consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(consumer PRIVATE lull::client)
