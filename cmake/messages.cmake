# Compiles a .proto file of the current folder into `target`. Its header is included as "folder/name.pb.h".
function(lull_add_messages target file)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  string(REGEX REPLACE "\\.proto$" ".pb" stem ${PROJECT_BINARY_DIR}/generated/${path})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR}/generated ${path}
    DEPENDS ${file} ${PROJECT_SOURCE_DIR}/proto/lull.proto
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  target_sources(${target} PRIVATE ${stem}.cc ${stem}.h)
endfunction()
