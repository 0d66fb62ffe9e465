cmake_minimum_required(VERSION 3.21)
project(Kermes VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Gradient-boosted trees on Kokkos")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(algorithms)
add_subdirectory(runtime)
add_subdirectory(io)
include(cmake/install.cmake)

if(KERMES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(KERMES_EXAMPLES)
  add_subdirectory(examples)
endif()
