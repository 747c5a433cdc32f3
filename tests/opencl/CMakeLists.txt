find_library(OPENCL_LOADER NAMES libOpenCL.so.1 REQUIRED)

add_library(lull_test_opencl INTERFACE)
target_include_directories(lull_test_opencl INTERFACE ${PROJECT_SOURCE_DIR}/client/opencl/include)
target_include_directories(lull_test_opencl SYSTEM INTERFACE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(lull_test_opencl INTERFACE
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(lull_test_opencl INTERFACE ${OPENCL_LOADER})

add_executable(opencl_host host_main.cpp)
target_link_libraries(opencl_host PRIVATE lull_test_opencl)

# A sanitizer rules out deep binding, and has its own operator new.
add_executable(opencl_clashing_host host_main.cpp $<$<NOT:$<BOOL:${LULL_SANITIZER_REPORTS}>>:clashing_symbols.cpp>)
target_link_libraries(opencl_clashing_host PRIVATE lull_test_opencl)
set_target_properties(opencl_clashing_host PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)

add_executable(opencl_protobuf_host host_main.cpp same_protobuf.cpp)
target_link_libraries(opencl_protobuf_host PRIVATE lull_test_opencl protobuf::libprotobuf-lite)

lull_add_test(opencl_driver_tests
  SOURCES
    buffers_test.cpp
    devices_test.cpp
    driver.cpp
    events_test.cpp
    hosts_test.cpp
    images_test.cpp
    programs_test.cpp
    queues_test.cpp
  LIBRARIES lull_test_daemon lull_test_opencl ${CMAKE_DL_LIBS})
target_compile_definitions(opencl_driver_tests PRIVATE LULL_LIBDIR="${CMAKE_INSTALL_LIBDIR}")
add_dependencies(opencl_driver_tests lull_opencl gpu_disguise opencl_host opencl_clashing_host opencl_protobuf_host)

add_test(NAME opencl_driver_on_two_devices COMMAND opencl_driver_tests --gtest_filter=SeveralDevices.*)
set_tests_properties(opencl_driver_on_two_devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread" TIMEOUT 900)

add_test(NAME opencl_driver_on_a_disguised_cpu
  COMMAND opencl_driver_tests --gtest_filter=Buffers.*:Images.*:Queries.*:SeveralDevices.*:Queues.Neither*:Queues.ALaunchThat*)
set_tests_properties(opencl_driver_on_a_disguised_cpu PROPERTIES
  ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:gpu_disguise> TIMEOUT 900)
