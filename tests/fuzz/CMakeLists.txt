# Compiled here to be checked with the rest; tests/fuzz/run builds it for libFuzzer.
add_library(fuzz_targets OBJECT decoder_fuzz.cpp)
target_link_libraries(fuzz_targets PRIVATE sink)
