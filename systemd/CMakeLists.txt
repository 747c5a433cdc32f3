install(FILES user/lulld.socket DESTINATION ${LULL_USER_UNITS})
install(FILES system/lulld@.socket DESTINATION ${LULL_SYSTEM_UNITS})

# A service names its program by a whole path, which only `cmake --install` knows.
install(CODE "
  include(\"${CMAKE_CURRENT_SOURCE_DIR}/install_service.cmake\")
  lull_install_service(user/lulld.service \"${LULL_USER_UNITS}\" \"${CMAKE_INSTALL_BINDIR}\")
  lull_install_service(system/lulld@.service \"${LULL_SYSTEM_UNITS}\" \"${CMAKE_INSTALL_BINDIR}\")")
