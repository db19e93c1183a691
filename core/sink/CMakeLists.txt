motelens_layer(sink PUBLIC io PRIVATE Qt6::Network Qt6::SerialPort tomlplusplus::tomlplusplus)
