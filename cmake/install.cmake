include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Kermes)

install(TARGETS kermes EXPORT KermesTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(directory IN LISTS kermes_public_includes)
  install(DIRECTORY ${directory}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()

# Builds all that `cmake --install` needs, and no test.
add_custom_target(kermes_installed)
foreach(target IN ITEMS kermes kermes_fortran kermes_command kermes_python)
  if(TARGET ${target})
    add_dependencies(kermes_installed ${target})
  endif()
endforeach()

configure_package_config_file(cmake/KermesConfig.cmake.in KermesConfig.cmake INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(KermesConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT KermesTargets NAMESPACE Kermes:: DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/KermesConfig.cmake ${PROJECT_BINARY_DIR}/KermesConfigVersion.cmake
        DESTINATION ${package_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
