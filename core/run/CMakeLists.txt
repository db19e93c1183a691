motelens_layer(run PUBLIC strategies PRIVATE Boost::headers Eigen3::Eigen)
