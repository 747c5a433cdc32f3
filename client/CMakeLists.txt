add_subdirectory(src)
add_subdirectory(cli)
add_subdirectory(bench)

install(DIRECTORY include/lull TYPE INCLUDE)
