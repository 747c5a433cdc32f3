# Runs at install time. Fills in `unit`.in and writes it into `destination`.
function(lull_install_service unit destination programs)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(APPEND prefix "${programs}" lulld OUTPUT_VARIABLE LULLD)
  string(REPLACE "%" "%%" LULLD "${LULLD}")
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/every_service.in" EVERY_SERVICE)
  string(CONFIGURE "${EVERY_SERVICE}" EVERY_SERVICE @ONLY)

  cmake_path(GET unit FILENAME name)
  cmake_path(APPEND prefix "${destination}" "${name}" OUTPUT_VARIABLE installed)
  message(STATUS "Installing: $ENV{DESTDIR}${installed}")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${unit}.in" "$ENV{DESTDIR}${installed}" @ONLY
                 NO_SOURCE_PERMISSIONS)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${installed}" PARENT_SCOPE)
endfunction()
