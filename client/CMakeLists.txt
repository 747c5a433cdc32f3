add_subdirectory(src)
add_subdirectory(cli)
add_subdirectory(bench)
add_subdirectory(opencl)

install(DIRECTORY include/lull TYPE INCLUDE)
