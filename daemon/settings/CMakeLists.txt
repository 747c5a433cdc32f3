add_library(lull_settings STATIC settings.cpp settings_file.cpp settings_reader.cpp)
target_include_directories(lull_settings SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_link_libraries(lull_settings PUBLIC lull_proto)
