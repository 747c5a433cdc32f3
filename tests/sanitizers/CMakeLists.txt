if(NOT LULL_SANITIZE)
  return()
endif()

# CTest runs the first before, and the second after, any choice of the other tests.
add_test(NAME clear_sanitizer_reports COMMAND find ${LULL_SANITIZER_REPORTS} -type f -delete)
add_test(NAME sanitizer_reports COMMAND find ${LULL_SANITIZER_REPORTS} -type f -exec tail -v -n +1 {} +)
set_tests_properties(clear_sanitizer_reports PROPERTIES FIXTURES_SETUP sanitizers)
set_tests_properties(sanitizer_reports PROPERTIES FIXTURES_CLEANUP sanitizers FAIL_REGULAR_EXPRESSION ".")
