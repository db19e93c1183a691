set(CMAKE_AUTOMOC ON)
motelens_layer(widgets PUBLIC sink experiments Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)

# The examples and the manual travel inside the program, so it finds them wherever it is installed.
set(patterns resources/icons/*.svg scenarios/*.toml scenarios/*.log scenarios/*.csc scenarios/*.csv docs/*.md docs/*.png)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE bundled CONFIGURE_DEPENDS ${patterns})
# Leave out what users keep beside the examples: the Intel Lab's download, and a sweep's results.
list(FILTER bundled EXCLUDE REGEX "/scenarios/(intel-lab|.*\\.results)/")
qt_add_resources(widgets bundled PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${bundled} ${PROJECT_SOURCE_DIR}/README.md)
