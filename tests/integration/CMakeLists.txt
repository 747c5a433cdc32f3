lull_add_test(integration_tests
  SOURCES back_ends_test.cpp descriptors_test.cpp limits_test.cpp raw_client.cpp ring_records_test.cpp
  LIBRARIES lull_test_daemon)
add_dependencies(integration_tests gpu_disguise)
target_compile_definitions(integration_tests PRIVATE GPU_DISGUISE="$<TARGET_FILE_NAME:gpu_disguise>" LIBRARIES="${CMAKE_INSTALL_LIBDIR}")

# Never built here. It gives the linter a compile command for the file.
add_library(consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(consumer PRIVATE lull::client)
