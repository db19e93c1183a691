motelens_layer(io PUBLIC run Qt6::Core Qt6::Sql PRIVATE Boost::iostreams tomlplusplus::tomlplusplus FastFloat::fast_float ${CSV_LIBRARY})
target_include_directories(io SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
