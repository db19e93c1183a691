motelens_layer(experiments PUBLIC io PRIVATE Boost::headers tomlplusplus::tomlplusplus)
target_compile_definitions(experiments PRIVATE MOTELENS_VERSION="${PROJECT_VERSION}")
