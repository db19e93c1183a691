motelens_layer(net PUBLIC query)
