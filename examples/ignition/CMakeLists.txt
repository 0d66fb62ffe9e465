# Cantera has no CMake package. Cantera_ROOT names its prefix.
find_path(CANTERA_INCLUDE_DIR cantera/zerodim.h HINTS ${Cantera_ROOT} ENV Cantera_ROOT PATH_SUFFIXES include)
find_library(CANTERA_LIBRARY NAMES cantera_shared cantera HINTS ${Cantera_ROOT} ENV Cantera_ROOT PATH_SUFFIXES lib)
if(CANTERA_INCLUDE_DIR AND CANTERA_LIBRARY)
  file(STRINGS ${CANTERA_INCLUDE_DIR}/cantera/base/config.h version REGEX "define CANTERA_VERSION ")
  string(REGEX MATCH "[0-9]+[.][0-9]+" version "${version}")
endif()
if(NOT CANTERA_LIBRARY OR NOT version VERSION_GREATER_EQUAL 3.2)
  message(STATUS "The example ignition is left out: it needs Cantera 3.2 or later")
  return()
endif()

# Apart from Kokkos, so that a device compiler never sees Cantera's headers.
add_library(ignition_chemistry OBJECT chemistry.cpp)
target_compile_features(ignition_chemistry PRIVATE cxx_std_17)
target_include_directories(ignition_chemistry SYSTEM PRIVATE ${CANTERA_INCLUDE_DIR})
target_compile_definitions(ignition_chemistry PRIVATE FMT_HEADER_ONLY)
target_link_libraries(ignition_chemistry PUBLIC ${CANTERA_LIBRARY})
# It may come with a newer C++ library than the compiler's.
get_filename_component(cantera_directory ${CANTERA_LIBRARY} DIRECTORY)
target_link_directories(ignition_chemistry PUBLIC ${cantera_directory})

add_executable(ignition main.cpp)
target_link_libraries(ignition PRIVATE Kermes::kermes ignition_chemistry)

add_test(NAME example_ignition COMMAND ${CMAKE_COMMAND} -DIGNITION=$<TARGET_FILE:ignition>
                                       -P ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.cmake)
set_tests_properties(example_ignition PROPERTIES TIMEOUT 300 ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
