set(CMAKE_AUTOMOC ON)
motelens_layer(widgets PUBLIC sink experiments Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)

file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/scenarios/*.toml)
qt_add_resources(widgets bundled PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${bundled})
