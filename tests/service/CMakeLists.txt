lull_add_test(settings_tests SOURCES settings_test.cpp LIBRARIES lull_settings)
# Beside the test, so that it runs from a moved build.
configure_file(format_1.toml ${PROJECT_BINARY_DIR}/test-data/format_1.toml COPYONLY)
