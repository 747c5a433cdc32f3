add_library(lull_worker STATIC
  commands.cpp
  engine.cpp
  fence_waiter.cpp
  flight.cpp
  lane.cpp
  plain_jobs.cpp
  session.cpp
  tenancy.cpp
  worker.cpp
  workshop.cpp)
target_link_libraries(lull_worker PUBLIC lull_device lull_link PRIVATE spdlog::spdlog)
