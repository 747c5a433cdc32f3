add_library(lull_test_survivor STATIC survivor.cpp ../groups/footprint.cpp)
target_link_libraries(lull_test_survivor PUBLIC lull_test_daemon)

add_executable(chaos_client chaos_client.cpp chaos_client_main.cpp)
target_link_libraries(chaos_client PRIVATE lull_test_survivor)

lull_add_test(recovery_tests
  SOURCES chaos_test.cpp jobs_test.cpp overdue_test.cpp recovery.cpp resources_test.cpp survival_test.cpp
  LIBRARIES lull_test_survivor)
add_dependencies(recovery_tests chaos_client gpu_disguise)

# Where device memory is lost with its worker, and host arrays travel.
add_test(NAME recovery_on_a_disguised_cpu COMMAND recovery_tests --gtest_filter=*/opencl_gpu:-Resources.That*)
set_tests_properties(recovery_on_a_disguised_cpu PROPERTIES
  ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:gpu_disguise> TIMEOUT 900 FIXTURES_REQUIRED sanitizers)
