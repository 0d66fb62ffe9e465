kermes_require(Python 3.10 COMPONENTS Interpreter Development.Module DEBIAN python3-dev CONDA python SPACK python)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
kermes_require(nanobind CONFIG DEBIAN nanobind-dev CONDA nanobind SPACK py-nanobind)

nanobind_build_library(nanobind-static AS_SYSINCLUDE)
kermes_objects(bindings LAYER io LINK nanobind-static HDF5::HDF5
               SOURCES arrays.cpp imports.cpp jobs.cpp models.cpp module.cpp names.cpp ranks.cpp)
set_target_properties(kermes_bindings PROPERTIES UNITY_BUILD ON CXX_VISIBILITY_PRESET hidden)
target_compile_options(kermes_bindings PRIVATE $<$<CONFIG:Release>:-O1>)

# The build tree holds the whole package, so that its folder `python` can go on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/kermes)
add_library(kermes_python MODULE $<TARGET_OBJECTS:kermes_bindings>)
nanobind_extension(kermes_python)
set_target_properties(kermes_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(kermes_python PRIVATE kermes_front_end nanobind-static)
# A static Kokkos or HDF5 must not meet that of another package, such as h5py.
target_link_options(kermes_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kermes kermes/*)
list(REMOVE_ITEM parts __pycache__)
file(MAKE_DIRECTORY ${package})
foreach(part IN LISTS parts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kermes/${part} ${package}/${part} SYMBOLIC)
endforeach()

set(KERMES_PYTHON_DIRECTORY lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
    CACHE STRING "Where the Python package is installed, from the prefix")
cmake_path(ABSOLUTE_PATH KERMES_PYTHON_DIRECTORY BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE site)
file(RELATIVE_PATH package_to_libraries ${site}/kermes ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET kermes_python APPEND PROPERTY INSTALL_RPATH ${own_directory}/${package_to_libraries})
install(TARGETS kermes_python DESTINATION ${KERMES_PYTHON_DIRECTORY}/kermes COMPONENT python)
install(DIRECTORY kermes DESTINATION ${KERMES_PYTHON_DIRECTORY} COMPONENT python PATTERN __pycache__ EXCLUDE)
