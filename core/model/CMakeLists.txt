motelens_layer(model PUBLIC fmt::fmt PRIVATE Boost::headers Eigen3::Eigen)
