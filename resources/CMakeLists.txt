# What `cmake --install` puts where, and the Debian package made of it.
include(GNUInstallDirs)
set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/motelens)

install(TARGETS motelens)
foreach(example ${examples})
    cmake_path(GET example PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    install(FILES ${example} DESTINATION ${CMAKE_INSTALL_DATADIR}/motelens/${folder})
endforeach()
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scenarios/papers/redraw DESTINATION ${CMAKE_INSTALL_DATADIR}/motelens/scenarios/papers)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${docs})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${docs})
install(FILES motelens.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES icons/motelens.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
configure_file(motelens.1.in motelens.1 @ONLY)
set(man ${CMAKE_CURRENT_BINARY_DIR}/motelens.1)
file(ARCHIVE_CREATE OUTPUT ${man}.gz PATHS ${man} FORMAT raw COMPRESSION GZip)
install(FILES ${man}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME motelens)
set(CPACK_PACKAGE_CONTACT "The Motelens project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "testbed for queries inside wireless sensor networks")
set(CPACK_PACKAGE_DESCRIPTION "Motelens simulates a query on a sensor network step by step, checks it against
the exact answer, compares strategies, and shows a real network behind a sink
mote. It has a window and a command line.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, so the linker's list misses them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libqt6sql6-sqlite, qt6-qpa-plugins, fonts-dejavu-core")
# Figures ask for Helvetica, for which Liberation Sans stands in.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, fonts-liberation")
include(CPack)
