cmake_minimum_required(VERSION 3.25)
project(Motelens VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(MOTELENS_WERROR "Treat compiler warnings as errors" OFF)
option(MOTELENS_TESTS "Build the tests and benchmarks" OFF)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

if(MSVC)
    add_compile_options(/W4 /utf-8 $<$<BOOL:${MOTELENS_WERROR}>:/WX>)
else()
    # Without fused multiply-add, a predicate gives the same answer on every processor.
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                        $<$<BOOL:${MOTELENS_WERROR}>:-Werror>)
    set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Charts Svg Network SerialPort Sql)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS iostreams)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(GLPK_LIBRARY glpk REQUIRED)
find_path(GLPK_INCLUDE_DIR glpk.h REQUIRED)

# Qt 6.4's moc cannot parse libstdc++'s C++20 headers unless it has read Qt's own first.
set(CMAKE_AUTOMOC_MOC_OPTIONS --include QtCore/qglobal.h)

# Each folder is a library that sees only the layers it links to.
function(motelens_layer name)
    cmake_parse_arguments(LAYER "" "" "PUBLIC;PRIVATE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
    target_link_libraries(${name} PUBLIC ${LAYER_PUBLIC} PRIVATE ${LAYER_PRIVATE})
endfunction()

# Only these are shipped, and not the traces and results that a user may keep beside them.
file(GLOB examples CONFIGURE_DEPENDS scenarios/*.toml scenarios/gateway.log scenarios/experiments/*.toml
     scenarios/imports/* scenarios/papers/*.toml)

foreach(layer model query net routing strategies run io sink experiments)
    add_subdirectory(core/${layer})
endforeach()
add_subdirectory(widgets)
add_subdirectory(app)
add_subdirectory(resources)

if(MOTELENS_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
