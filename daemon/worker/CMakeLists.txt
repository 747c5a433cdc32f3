add_library(lull_worker STATIC
  batcher.cpp
  chores.cpp
  commands.cpp
  console.cpp
  convoys.cpp
  engine.cpp
  fan.cpp
  fence_waiter.cpp
  flight.cpp
  forwarded_records.cpp
  forwarded_requests.cpp
  fusions.cpp
  guarded_pages.cpp
  herald.cpp
  issuer.cpp
  lane.cpp
  ledger.cpp
  plain_jobs.cpp
  repeats.cpp
  seat.cpp
  session.cpp
  stopwatch.cpp
  tenancy.cpp
  warden.cpp
  worker.cpp
  workshop.cpp)
target_link_libraries(lull_worker PUBLIC lull_device lull_link PRIVATE spdlog::spdlog)
