# Kernels compile at run time. The build tree has them where an installation does.
file(GLOB samples CONFIGURE_DEPENDS *.cl *.cu *.h)
set(destination ${CMAKE_INSTALL_DATADIR}/lull/kernels)
foreach(sample ${samples})
  cmake_path(GET sample FILENAME name)
  configure_file(${name} ${PROJECT_BINARY_DIR}/${destination}/${name} COPYONLY)
endforeach()
install(FILES ${samples} DESTINATION ${destination})
