add_library(lull_drop_in STATIC drop_in.cpp)
target_link_libraries(lull_drop_in PUBLIC lull_proto)
target_compile_definitions(lull_drop_in PRIVATE LULL_BIN_TO_LIB="${LULL_BIN_TO_LIB}")

# What reads the command line and its files. Whoever links it defines the verbs.
add_library(lull_cli_input STATIC
  array.cpp
  command_line.cpp
  input_file.cpp
  npy.cpp
  npy_dictionary.cpp
  numbers.cpp
  operand.cpp
  reorder.cpp)
target_include_directories(lull_cli_input PUBLIC ../include)
target_link_libraries(lull_cli_input PUBLIC lull_proto PRIVATE Boost::headers CLI11::CLI11)

add_executable(lull_cli
  array_reader.cpp
  bench.cpp
  call.cpp
  devices.cpp
  draft_file.cpp
  enable.cpp
  exec.cpp
  inspect.cpp
  json.cpp
  main.cpp
  outputs.cpp
  run.cpp
  service_unit.cpp
  set.cpp
  status.cpp
  stop.cpp
  systemctl.cpp
  table.cpp)
set_target_properties(lull_cli PROPERTIES OUTPUT_NAME lull)
target_link_libraries(lull_cli PRIVATE lull::client lull_cli_input lull_drop_in Boost::headers nlohmann_json::nlohmann_json)
set_source_files_properties(enable.cpp PROPERTIES COMPILE_DEFINITIONS
  "LULL_BIN_TO_USER_UNITS=\"${LULL_BIN_TO_USER_UNITS}\";LULL_BIN_TO_SYSTEM_UNITS=\"${LULL_BIN_TO_SYSTEM_UNITS}\"")
# Parsing a dozen words gains nothing from the optimizer, and CLI11 takes long to optimize.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS lull_cli)
