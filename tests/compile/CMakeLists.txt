lull_add_test(compile_tests
  SOURCES block_ties_test.cpp build_log_test.cpp cache_test.cpp compilers.cpp opencl_test.cpp source_test.cpp
  LIBRARIES lull_device lull_compile spdlog::spdlog)

if(LULL_HAS_CUDA)
  target_sources(compile_tests PRIVATE cuda_binary_test.cpp cuda_source_test.cpp)
endif()
