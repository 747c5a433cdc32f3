# liblull and the OpenCL driver each hold a copy, so that the driver exports none of it.
add_library(lull_client_core OBJECT
  aftermath.cpp
  allocation.cpp
  arguments.cpp
  belongings.cpp
  blocking_call.cpp
  bulk_copy.cpp
  client.cpp
  copiers.cpp
  core.cpp
  daemon_link.cpp
  damage.cpp
  inquest.cpp
  interruptions.cpp
  job_draft.cpp
  lane.cpp
  lifeline.cpp
  memory.cpp
  program.cpp
  queue.cpp
  queue_state.cpp
  refusals.cpp
  session.cpp
  slab_pool.cpp
  solo.cpp
  staging.cpp
  status.cpp
  streak.cpp
  transfer.cpp
  unfinished.cpp
  uses.cpp
  worker_line.cpp
  worker_link.cpp)
target_include_directories(lull_client_core PUBLIC ${PROJECT_SOURCE_DIR}/client/include)
target_compile_definitions(lull_client_core PRIVATE LULL_LIB_TO_BIN="${LULL_LIB_TO_BIN}")
target_link_libraries(lull_client_core PRIVATE lull_proto Boost::headers)

# Wide loads of what was just stored in narrow pieces would stall each submit.
set_source_files_properties(queue.cpp queue_state.cpp streak.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

add_library(lull_client SHARED $<TARGET_OBJECTS:lull_client_core>)
add_library(lull::client ALIAS lull_client)
set_target_properties(lull_client PROPERTIES
  OUTPUT_NAME lull
  EXPORT_NAME client
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(lull_client PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/proto/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(lull_client PUBLIC cxx_std_20)
# The whole of it, for the public functions that the library itself does not call.
target_link_libraries(lull_client PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,lull_proto> ${CMAKE_DL_LIBS})
target_link_options(lull_client PRIVATE LINKER:-Bsymbolic-functions)

install(TARGETS lull_client EXPORT lull)
install(EXPORT lull NAMESPACE lull:: FILE lull-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/lull)
