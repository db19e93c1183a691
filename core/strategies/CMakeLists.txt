motelens_layer(strategies PUBLIC routing)
