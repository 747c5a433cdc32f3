add_library(lull_link STATIC channel.cpp event_loop.cpp)
lull_add_messages(lull_link worker.proto)
target_link_libraries(lull_link PUBLIC lull_proto PRIVATE Boost::headers)
