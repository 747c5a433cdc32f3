add_library(lull_opencl_remote STATIC
  connection.cpp
  container.cpp
  copy_records.cpp
  device.cpp
  dispatch.cpp
  host_box.cpp
  job.cpp
  memory.cpp
  printout.cpp
  program.cpp
  queue.cpp
  stream.cpp
  track.cpp
  transfer.cpp
  $<TARGET_OBJECTS:lull_client_core>)
target_include_directories(lull_opencl_remote PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/client/include ${PROJECT_SOURCE_DIR}/proto/include)
target_include_directories(lull_opencl_remote SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR} PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(lull_opencl_remote PRIVATE lull_opencl_proto opencl_headers Boost::headers ${CMAKE_DL_LIBS})
