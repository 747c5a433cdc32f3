add_compile_options(-fsanitize=${LULL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${LULL_SANITIZE})

# Nobody sees a worker's exit status, and often not its stderr. So every process reports into this folder.
set(LULL_SANITIZER_REPORTS ${PROJECT_BINARY_DIR}/sanitizer-reports)
file(MAKE_DIRECTORY ${LULL_SANITIZER_REPORTS})

add_library(lull_sanitizer_defaults OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitizers/defaults.cpp)
target_compile_definitions(lull_sanitizer_defaults PRIVATE LULL_SANITIZER_REPORTS="${LULL_SANITIZER_REPORTS}")
link_libraries($<BUILD_INTERFACE:lull_sanitizer_defaults>)
