# A copy of the program, changed as docs/own-strategy.md tells its reader to. Its registry takes the library's place.
set(page ${PROJECT_SOURCE_DIR}/docs/own-strategy.md)
set(registry ${PROJECT_SOURCE_DIR}/core/strategies/registry.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page} ${registry})

file(READ ${page} code)
string(REGEX REPLACE ".*\n```cpp\n" "" code "${code}")
string(REGEX REPLACE "\n```\n.*" "" code "${code}")
file(CONFIGURE OUTPUT batching.cpp CONTENT "@code@\n" @ONLY)

file(READ ${registry} code)
string(REPLACE "namespace motelens {" "namespace motelens {\nStrategy batchingStrategy();" code "${code}")
string(REGEX REPLACE "(Strategy\\(\\)),?[ \n]*}" "\\1, batchingStrategy()}" code "${code}")
file(CONFIGURE OUTPUT registry.cpp CONTENT "@code@" @ONLY)

add_executable(extended_motelens ${PROJECT_SOURCE_DIR}/app/main.cpp ${CMAKE_CURRENT_BINARY_DIR}/batching.cpp
                                 ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)
target_link_libraries(extended_motelens PRIVATE application)
target_compile_definitions(extended_motelens PRIVATE MOTELENS_VERSION="${PROJECT_VERSION}")

target_link_libraries(manual_test PRIVATE widgets)
target_compile_definitions(manual_test PRIVATE MOTELENS_PROGRAM="$<TARGET_FILE:motelens>"
                                               MOTELENS_EXTENDED="$<TARGET_FILE:extended_motelens>")
add_dependencies(manual_test motelens extended_motelens)
