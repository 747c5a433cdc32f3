add_library(lull_compile STATIC
  decode.cpp
  disk_cache.cpp
  file_stamp.cpp
  hash.cpp
  includes.cpp
  memory_cache.cpp
  number_types.cpp
  opencl/block_ties.cpp
  opencl/opencl_compiler.cpp
  opencl/outline.cpp
  opencl/program_builder.cpp
  opencl/signatures.cpp
  opencl/type_probe.cpp
  options.cpp
  program_cache.cpp
  snapshot.cpp
  stored_binary.cpp
  timed_compiler.cpp
  tokens.cpp)
lull_add_messages(lull_compile stored_binary.proto)
target_include_directories(lull_compile SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lull_compile PUBLIC lull_opencl_driver PRIVATE Boost::headers spdlog::spdlog)

if(LULL_HAS_CUDA)
  target_sources(lull_compile PRIVATE
    cuda/block_ties.cpp
    cuda/cubin.cpp
    cuda/cuda_compiler.cpp
    cuda/definitions.cpp
    cuda/elf_file.cpp
    cuda/fusion/contraction.cpp
    cuda/fusion/flow.cpp
    cuda/fusion/fuse.cpp
    cuda/fusion/lexer.cpp
    cuda/fusion/module.cpp
    cuda/fusion/nvrtc_assembler.cpp
    cuda/fusion/parser.cpp
    cuda/fusion/rewriter.cpp
    cuda/fusion/scopes.cpp
    cuda/fusion/variables.cpp
    cuda/fusion/vetting.cpp
    cuda/fusion/waiting.cpp
    cuda/mangled_names.cpp
    cuda/nvrtc.cpp
    cuda/nvrtc_location.cpp
    cuda/ptx.cpp
    cuda/type_probe.cpp)
  target_link_libraries(lull_compile PRIVATE cuda_headers)
endif()
