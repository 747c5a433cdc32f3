add_library(lull_schedule STATIC block_search.cpp block_sizes.cpp device_choice.cpp fair_share.cpp pacer.cpp rules.cpp)
target_link_libraries(lull_schedule PUBLIC lull_proto)
