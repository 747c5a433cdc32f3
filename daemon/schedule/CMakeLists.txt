add_library(lull_schedule STATIC device_choice.cpp)
target_link_libraries(lull_schedule PUBLIC lull_proto)
