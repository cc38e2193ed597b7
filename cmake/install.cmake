include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/qlearn)
install(TARGETS qlearn EXPORT qlearn-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/qlearn TYPE INCLUDE)
install(EXPORT qlearn-targets NAMESPACE qlearn:: DESTINATION ${package_folder})

write_basic_package_version_file(qlearn-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/qlearn-config.cmake.in qlearn-config.cmake @ONLY)
install(FILES cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/qlearn-config.cmake
              ${PROJECT_BINARY_DIR}/qlearn-config-version.cmake
        DESTINATION ${package_folder})

if(QLEARN_CLI)
  install(TARGETS qlearn_program)
endif()
