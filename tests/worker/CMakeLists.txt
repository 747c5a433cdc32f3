lull_add_test(worker_tests SOURCES batcher_test.cpp LIBRARIES lull_worker)
