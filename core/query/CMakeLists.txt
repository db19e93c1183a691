motelens_layer(query PUBLIC model PRIVATE Boost::headers FastFloat::fast_float)
