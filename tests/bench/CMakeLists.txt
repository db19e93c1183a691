file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(bench ${sources})
target_link_libraries(bench PRIVATE support application)
target_compile_definitions(bench PRIVATE MOTELENS_PROGRAM="$<TARGET_FILE:motelens>")
add_dependencies(bench motelens)

# ns-3 is optional. Debian's is libns3-dev, with libgsl-dev.
find_path(NS3_INCLUDE_DIR ns3/lr-wpan-helper.h)
if(NS3_INCLUDE_DIR)
    add_executable(ns3_collection EXCLUDE_FROM_ALL ns3_collection.cc)
    set_target_properties(ns3_collection PROPERTIES CXX_STANDARD 17) # Its headers do not compile as C++20.
    target_link_libraries(ns3_collection PRIVATE ns3-lr-wpan ns3-spectrum ns3-propagation ns3-mobility ns3-network ns3-core)
    target_compile_definitions(bench PRIVATE MOTELENS_NS3="$<TARGET_FILE:ns3_collection>")
    add_custom_target(benchmarks DEPENDS bench ns3_collection)
else()
    add_custom_target(benchmarks DEPENDS bench)
endif()
