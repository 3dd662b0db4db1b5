# What `cmake --install` lays down, and the packages of `cpack`.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spate)
install(TARGETS spate)
install(TARGETS spate_shared EXPORT spate-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT spate-targets NAMESPACE spate:: DESTINATION ${cmake_folder})
install(DIRECTORY include/ TYPE INCLUDE)

write_basic_package_version_file(spate-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/spate-config.cmake ${PROJECT_BINARY_DIR}/spate-config-version.cmake
        DESTINATION ${cmake_folder})
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/spate.pc.in spate.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spate.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The two scripts left out work only in a checkout.
install(DIRECTORY jobs configs DESTINATION ${CMAKE_INSTALL_DATADIR}/spate USE_SOURCE_PERMISSIONS
        PATTERN quickstart.sh EXCLUDE PATTERN setup.sh EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES docs/spate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN spate.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Spate authors")
set(CPACK_PACKAGE_DESCRIPTION "Breadth-first search, shortest paths, components and genome sketches.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(SPATE_OPEN_MPI)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenmpi-dev, pkg-config")
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmpich-dev, pkg-config")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-matplotlib)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME spate-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" checkout "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${checkout}/(build[^/]*|\\.git)(/|$)" "/\\.[a-z]+_cache/" "/__pycache__/"
    "^${checkout}/(_CPack_Packages/|[^/]*\\.(deb|gz|h5)$)")
include(CPack)
