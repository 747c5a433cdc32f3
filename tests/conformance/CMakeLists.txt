file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lull_add_test(conformance_tests SOURCES ${sources} LIBRARIES lull_test_daemon)
