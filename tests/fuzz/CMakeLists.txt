set(targets command_line compiler_options disk_cache frames npy opencl_container ring_records settings sources)
if(LULL_HAS_CUDA)
  list(APPEND targets cubin mangled_names ptx)
endif()
list(TRANSFORM targets REPLACE ".+" "targets/\\0.cpp" OUTPUT_VARIABLE sources)

# Single files, since their libraries would bring all of the daemon and the client into an instrumented build.
set(decoders
  client/opencl/remote/container.cpp
  daemon/device/opencl/forwarding/build_options.cpp
  daemon/supervisor/skimmed_request.cpp
  daemon/worker/commands.cpp
  daemon/worker/forwarded_records.cpp
  daemon/worker/repeats.cpp)
list(TRANSFORM decoders PREPEND ${PROJECT_SOURCE_DIR}/)

add_library(lull_fuzz_targets OBJECT target.cpp ${sources} ${decoders})
if(LULL_HAS_CUDA)
  target_sources(lull_fuzz_targets PRIVATE compiled_samples.cpp)
endif()
target_include_directories(lull_fuzz_targets SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lull_fuzz_targets
  PUBLIC lull_cli_input lull_compile lull_opencl_proto lull_settings lull_test_support)

if(NOT LULL_FUZZ)
  lull_add_test(fuzz_seed_tests SOURCES seeds_test.cpp LIBRARIES lull_fuzz_targets)
  # Never built here. It gives the linter a compile command for the file.
  add_library(fuzzer OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE lull_proto)
  return()
endif()

set(LULL_FUZZ_SECONDS 40 CACHE STRING "How long each fuzz target runs")
add_executable(fuzzer fuzzer.cpp)
# Before GoogleTest's, so that main is libFuzzer's.
target_link_libraries(fuzzer PRIVATE -fsanitize=fuzzer lull_fuzz_targets)
foreach(target IN LISTS targets)
  add_test(NAME fuzz_${target}
    COMMAND fuzzer --target=${target} corpus/${target}
            -max_total_time=${LULL_FUZZ_SECONDS} -timeout=10 -close_fd_mask=1 -artifact_prefix=${target}-)
endforeach()
