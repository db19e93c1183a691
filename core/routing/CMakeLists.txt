motelens_layer(routing PUBLIC net)
