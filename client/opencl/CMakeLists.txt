add_subdirectory(remote)

add_library(lull_opencl_runtime MODULE
  absent.cpp
  background.cpp
  building.cpp
  claims.cpp
  context.cpp
  copies.cpp
  device.cpp
  dispatch.cpp
  entry.cpp
  event.cpp
  image_calls.cpp
  image_format.cpp
  kernel.cpp
  launch.cpp
  layout.cpp
  mapping.cpp
  masking.cpp
  memory.cpp
  memory_calls.cpp
  object.cpp
  operand.cpp
  platform.cpp
  program.cpp
  queue.cpp
  queue_calls.cpp
  refusal.cpp
  sampler.cpp
  transfers.cpp)
if(NOT LULL_SANITIZE)
  target_sources(lull_opencl_runtime PRIVATE host_allocator.cpp)
endif()
target_include_directories(lull_opencl_runtime PRIVATE include)
target_compile_definitions(lull_opencl_runtime PRIVATE CL_TARGET_OPENCL_VERSION=300 LULL_VERSION="${PROJECT_VERSION}")
target_link_libraries(lull_opencl_runtime PRIVATE lull_opencl_remote fmt::fmt Boost::headers)
set_target_properties(lull_opencl_runtime PROPERTIES OUTPUT_NAME lull-opencl)

file(REAL_PATH ${Protobuf_LITE_LIBRARY_RELEASE} protobuf_file)
string(REGEX MATCH "[^/]*\\.so(\\.[0-9]+)?" protobuf_name ${protobuf_file})

add_library(lull_opencl MODULE stub.cpp)
target_include_directories(lull_opencl SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(lull_opencl PRIVATE
  CL_TARGET_OPENCL_VERSION=300
  LULL_DRIVER_NAME="$<TARGET_FILE_NAME:lull_opencl_runtime>"
  LULL_PROTOBUF_NAME="${protobuf_name}")
target_link_libraries(lull_opencl PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(lull_opencl PROPERTIES
  OUTPUT_NAME lull-opencl-icd
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lull)
add_dependencies(lull_opencl lull_opencl_runtime lulld)

function(lull_export_only target map)
  set(map ${CMAKE_CURRENT_SOURCE_DIR}/${map})
  target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map})
endfunction()
lull_export_only(lull_opencl_runtime driver.map)
lull_export_only(lull_opencl stub.map)

# Loaders take no relative path, so `lull exec` makes another such folder if the installation has been moved.
file(GENERATE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lull/vendors/lull.icd CONTENT "$<TARGET_FILE:lull_opencl>\n")
install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE folder)
  cmake_path(APPEND folder \"${CMAKE_INSTALL_LIBDIR}\" lull)
  file(WRITE \"\$ENV{DESTDIR}\${folder}/vendors/lull.icd\" \"\${folder}/$<TARGET_FILE_NAME:lull_opencl>\\n\")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${folder}/vendors/lull.icd\")")

install(TARGETS lull_opencl_runtime LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS lull_opencl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/lull)
install(DIRECTORY include/CL TYPE INCLUDE)
