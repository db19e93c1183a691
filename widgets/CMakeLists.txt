set(CMAKE_AUTOMOC ON)
motelens_layer(widgets PUBLIC sink experiments Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)

# The examples and the manual travel inside the program, so it finds them wherever it is installed.
file(GLOB_RECURSE bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(widgets bundled PREFIX / BASE ${PROJECT_SOURCE_DIR}
                 FILES ${bundled} ${examples} ${PROJECT_SOURCE_DIR}/README.md)
