file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lull_add_test(unit_tests SOURCES ${sources} ${PROJECT_SOURCE_DIR}/client/src/copiers.cpp
  ${PROJECT_SOURCE_DIR}/client/src/solo.cpp LIBRARIES lull_schedule)
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/client/include)
# Most of the time for each file goes to GoogleTest's headers and to the optimizer.
target_compile_options(unit_tests PRIVATE -O0)
