find_package(GTest REQUIRED)

add_library(kermes_test_main OBJECT support/main.cpp)
kermes_compile_settings(kermes_test_main io)
target_link_libraries(kermes_test_main PRIVATE Kokkos::kokkos GTest::gtest)

add_custom_target(kermes_sanitized)

# kermes_test(NAME [KOKKOS] [SANITIZED] SOURCES file... [LINK target...]) makes the program test_NAME and its CTest entry.
# Only with KOKKOS do the sources go through the device compiler, and is Kokkos started.
# With SANITIZED, the preset `sanitizers` builds and runs it.
function(kermes_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "KOKKOS;SANITIZED" "" "SOURCES;LINK")
  add_library(test_${name}_objects OBJECT ${test_SOURCES})
  kermes_compile_settings(test_${name}_objects io)
  target_include_directories(test_${name}_objects PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(test_${name}_objects PRIVATE -O1)
  target_link_libraries(test_${name}_objects PRIVATE GTest::gmock ${test_LINK} $<$<BOOL:${test_KOKKOS}>:Kermes::kermes>)
  add_executable(test_${name} $<TARGET_OBJECTS:test_${name}_objects>)
  target_link_libraries(test_${name} PRIVATE Kermes::kermes GTest::gmock ${test_LINK}
                        $<IF:$<BOOL:${test_KOKKOS}>,$<TARGET_OBJECTS:kermes_test_main>,GTest::gtest_main>)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
  if(test_SANITIZED)
    set_tests_properties(${name} PROPERTIES LABELS sanitized)
    add_dependencies(kermes_sanitized test_${name})
  endif()
endfunction()

# Open MPI refuses root, as in a container, and more ranks than cores, unless it is told otherwise.
set(kermes_mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1 OMP_PROC_BIND=false)

add_subdirectory(algorithms)
add_subdirectory(runtime)
add_subdirectory(io)
add_subdirectory(fuzz)
add_subdirectory(benchmarks)
add_subdirectory(conventions)
add_subdirectory(install)
