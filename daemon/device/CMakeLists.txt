add_library(lull_opencl_driver STATIC opencl/driver.cpp)
target_link_libraries(lull_opencl_driver PUBLIC lull_proto opencl_headers ${CMAKE_DL_LIBS})

add_library(lull_device STATIC
  back_ends.cpp
  opencl/back_end.cpp
  opencl/completion_word.cpp
  opencl/context.cpp
  opencl/forwarding/answers.cpp
  opencl/forwarding/build_options.cpp
  opencl/forwarding/commands.cpp
  opencl/forwarding/forwarder.cpp
  opencl/forwarding/image.cpp
  opencl/forwarding/kernels.cpp
  opencl/forwarding/program.cpp
  opencl/forwarding/sub_devices.cpp
  opencl/memory.cpp
  opencl/platforms.cpp
  opencl/pocl_cache.cpp
  opencl/program.cpp
  opencl/stream.cpp)
target_link_libraries(lull_device PUBLIC lull_compile lull_opencl_proto PRIVATE lull_opencl_driver spdlog::spdlog)

if(LULL_HAS_CUDA)
  target_sources(lull_device PRIVATE
    cuda/back_end.cpp
    cuda/chains.cpp
    cuda/driver.cpp
    cuda/fused_function.cpp
    cuda/green_context.cpp
    cuda/mapping.cpp
    cuda/memory.cpp
    cuda/program.cpp
    cuda/stream.cpp)
  target_link_libraries(lull_device PRIVATE cuda_headers)
endif()
