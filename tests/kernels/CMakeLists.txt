lull_add_test(kernel_tests
  SOURCES blur_test.cpp histogram_test.cpp matmul_test.cpp nbody_test.cpp reduction_test.cpp saxpy_test.cpp
  LIBRARIES lull_test_daemon)
