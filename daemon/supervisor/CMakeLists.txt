add_library(lull_supervisor STATIC children.cpp connection.cpp discovery.cpp driver_files.cpp listener.cpp log.cpp notifier.cpp search.cpp skimmed_request.cpp supervisor.cpp troubles.cpp worker_pool.cpp worker_starts.cpp)
target_link_libraries(lull_supervisor PUBLIC lull_opencl_proto lull_link lull_settings PRIVATE lull_schedule spdlog::spdlog libsystemd)
