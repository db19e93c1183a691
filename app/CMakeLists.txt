set(CMAKE_AUTOMOC ON)
file(GLOB sources CONFIGURE_DEPENDS cli/* window/*)
add_library(application STATIC ${sources})
target_link_libraries(application PUBLIC widgets sink)

# In place of glibc's allocator, it takes a quarter off the time of a run with 100,000 nodes.
find_library(MIMALLOC_LIBRARY mimalloc)
if(MIMALLOC_LIBRARY AND LINUX AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_libraries(application PUBLIC ${MIMALLOC_LIBRARY})
endif()

add_executable(motelens main.cpp)
target_link_libraries(motelens PRIVATE application)
target_compile_definitions(motelens PRIVATE MOTELENS_VERSION="${PROJECT_VERSION}")
set_target_properties(motelens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
