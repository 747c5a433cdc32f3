# The system's interpreter is the one that sees the packages from scripts/install-packages.
set(LULL_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, NumPy and protobuf")

# Every Python test, not only this folder's.
add_test(NAME python_tests COMMAND ${LULL_TEST_PYTHON} -m pytest tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python_tests PROPERTIES
  ENVIRONMENT LULL_PREFIX=${PROJECT_BINARY_DIR} TIMEOUT 1800 FIXTURES_REQUIRED sanitizers)
