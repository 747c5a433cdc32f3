add_library(mock_icd MODULE mock_icd.cpp)
target_include_directories(mock_icd PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mock_icd PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

add_library(mock_nvml MODULE mock_nvml.cpp)

if(NOT LULL_HAS_CUDA)
  return()
endif()

# Whatever else the back end looks up gets a function that only succeeds.
set(driver_table ${PROJECT_SOURCE_DIR}/daemon/device/cuda/driver.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver_table})
file(READ ${driver_table} table)
string(REGEX MATCHALL "LULL_DRIVER_FUNCTION\\(cu[A-Za-z0-9_]+\\)" functions "${table}")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT cuda_functions.inc CONTENT "${functions}\n")

add_library(mock_cuda MODULE mock_cuda.cpp mock_cuda_rest.cpp)
target_include_directories(mock_cuda PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mock_cuda PRIVATE cuda_headers Threads::Threads)
