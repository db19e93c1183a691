set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME install_test COMMAND sh -c [[rm -rf "$1" && "$2" --install "$3" --prefix "$1" >/dev/null && "$4" "$1"]]
         sh ${prefix} ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/use)
