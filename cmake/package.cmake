# Lets find_package(lull) ask for a version. Before 1.0, a minor version may change the interface.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(lull-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lull-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/lull)
