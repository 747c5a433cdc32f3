include(${PROJECT_SOURCE_DIR}/cmake/messages.cmake)

add_library(lull_proto STATIC
  batch_job.cpp
  conversion.cpp
  descriptor.cpp
  dividing_block.cpp
  environment.cpp
  files.cpp
  framing.cpp
  launch_limits.cpp
  launch_record.cpp
  limits.cpp
  messages.cpp
  options.cpp
  predictor.cpp
  rendezvous.cpp
  ring_reader.cpp
  ring_writer.cpp
  shared_memory.cpp
  sleep.cpp
  source.cpp
  spawn.cpp
  terms.cpp
  text.cpp
  vigil.cpp)
lull_add_messages(lull_proto lull.proto)
target_include_directories(lull_proto PUBLIC include ${PROJECT_SOURCE_DIR})
target_include_directories(lull_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(lull_proto PUBLIC LULL_VERSION="${PROJECT_VERSION}" LULL_HAS_CUDA=${LULL_HAS_CUDA})
target_link_libraries(lull_proto PUBLIC fmt::fmt protobuf::libprotobuf-lite Threads::Threads PRIVATE Boost::headers ${CMAKE_DL_LIBS})

add_library(lull_opencl_proto STATIC)
lull_add_messages(lull_opencl_proto opencl.proto)
target_link_libraries(lull_opencl_proto PUBLIC lull_proto)

install(DIRECTORY include/lull TYPE INCLUDE)
configure_file(lull.proto ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/lull/lull.proto COPYONLY)
install(FILES lull.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/lull)
