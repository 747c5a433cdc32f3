if(NOT LULL_HAS_CUDA)
  return()
endif()

add_library(lull_fusion_corpus OBJECT
  corpus/arguments.cpp
  corpus/arithmetic.cpp
  corpus/corpus.cpp
  corpus/hand_written.cpp
  corpus/refused.cpp
  corpus/structure.cpp)
target_link_libraries(lull_fusion_corpus PUBLIC lull_test_support)

lull_add_test(fusion_rewriter_tests
  SOURCES rewriter_test.cpp vetting_test.cpp ../compile/compilers.cpp
  LIBRARIES lull_fusion_corpus lull_device lull_compile)

lull_add_test(fusion_tests SOURCES same_bytes_test.cpp LIBRARIES lull_fusion_corpus lull_test_daemon)
