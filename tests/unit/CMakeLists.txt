file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lull_add_test(unit_tests SOURCES ${sources} ${PROJECT_SOURCE_DIR}/client/src/copiers.cpp LIBRARIES lull_schedule)
# Most of the time for each file goes to GoogleTest's headers and to the optimizer.
target_compile_options(unit_tests PRIVATE -O0)
