file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lull_add_test(property_tests SOURCES ${sources} LIBRARIES lull_test_daemon)
