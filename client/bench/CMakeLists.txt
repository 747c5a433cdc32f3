add_library(lull_bench_direct STATIC direct/driver.cpp direct/opencl.cpp)
target_include_directories(lull_bench_direct PUBLIC ${PROJECT_SOURCE_DIR}/client/include)
target_link_libraries(lull_bench_direct PUBLIC lull_proto PRIVATE opencl_headers ${CMAKE_DL_LIBS})
if(LULL_HAS_CUDA)
  target_sources(lull_bench_direct PRIVATE direct/cuda.cpp direct/nvrtc.cpp)
  target_link_libraries(lull_bench_direct PRIVATE cuda_headers)
  target_compile_definitions(lull_bench_direct PRIVATE LULL_CUDA_LIBRARY_DIR="${CUDA_INCLUDE_DIR}/../lib64")
endif()

# Row 5 times whole processes, so each side has a program that holds nothing else.
add_executable(first-result-lull first_result/through_lull.cpp)
target_link_libraries(first-result-lull PRIVATE lull::client)
add_executable(first-result-direct first_result/direct.cpp)
target_link_libraries(first-result-direct PRIVATE lull_bench_direct)

set(libexec ${CMAKE_INSTALL_LIBEXECDIR}/lull)
file(RELATIVE_PATH bin_to_libexec ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/lull)
file(RELATIVE_PATH libexec_to_lib ${CMAKE_INSTALL_FULL_LIBEXECDIR}/lull ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(first-result-lull first-result-direct PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${libexec}
  INSTALL_RPATH "$ORIGIN/${libexec_to_lib}")
install(TARGETS first-result-lull first-result-direct DESTINATION ${libexec})

file(READ ${PROJECT_SOURCE_DIR}/kernels/portable.h PORTABLE_HEADER)
file(READ kernels.cl BENCH_KERNELS)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/portable.h kernels.cl)
configure_file(kernel_source.hpp.in kernel_source.hpp @ONLY)

add_executable(lull-bench
  children.cpp
  hold_jobs.cpp
  main.cpp
  meter.cpp
  mps.cpp
  private_daemon.cpp
  process.cpp
  report.cpp
  report_json.cpp
  rows/back_to_back.cpp
  rows/batching.cpp
  rows/block_sizes.cpp
  rows/crowd.cpp
  rows/drop_in.cpp
  rows/idle.cpp
  rows/pipeline.cpp
  rows/scale.cpp
  rows/shares.cpp
  rows/stalls.cpp
  rows/start_up.cpp
  rows/transfers.cpp
  rows/units.cpp
  rows/urgent.cpp
  rows/waiting.cpp
  setup.cpp
  sides.cpp
  tiny_jobs.cpp
  tiny_work.cpp)
target_include_directories(lull-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
target_compile_definitions(lull-bench PRIVATE LULL_BIN_TO_LIBEXEC="${bin_to_libexec}"
  LULL_BIN_TO_KERNELS="${bin_to_data}/lull/kernels")
target_link_libraries(lull-bench PRIVATE lull::client lull_drop_in lull_bench_direct CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(lull-bench lull_opencl first-result-lull first-result-direct)
install(TARGETS lull-bench)
