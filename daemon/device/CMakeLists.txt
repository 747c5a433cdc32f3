add_library(lull_opencl_driver STATIC opencl/driver.cpp)
target_link_libraries(lull_opencl_driver PUBLIC lull_proto opencl_headers ${CMAKE_DL_LIBS})
