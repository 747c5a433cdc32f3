add_library(gpu_disguise MODULE gpu_disguise.cpp)
target_include_directories(gpu_disguise PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gpu_disguise SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

lull_add_test(remote_tests
  SOURCES devices_test.cpp fixture.cpp programs_test.cpp queues_test.cpp transfers_test.cpp
  LIBRARIES lull_opencl_remote opencl_headers lull_test_daemon)
add_dependencies(remote_tests gpu_disguise)
target_compile_definitions(remote_tests PRIVATE GPU_DISGUISE="$<TARGET_FILE_NAME:gpu_disguise>" LIBRARIES="${CMAKE_INSTALL_LIBDIR}")
