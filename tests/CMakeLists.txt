find_package(GTest REQUIRED)

add_library(kermes_test_main OBJECT support/main.cpp)
kermes_compile_settings(kermes_test_main io)
target_link_libraries(kermes_test_main PRIVATE Kokkos::kokkos GTest::gtest)

# kermes_test(NAME [KOKKOS] SOURCES file... [LINK target...]) makes the program test_NAME and its CTest entry.
# Only with KOKKOS do the sources go through the device compiler, and is Kokkos started.
function(kermes_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "KOKKOS" "" "SOURCES;LINK")
  add_library(test_${name}_objects OBJECT ${test_SOURCES})
  kermes_compile_settings(test_${name}_objects io)
  target_include_directories(test_${name}_objects PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(test_${name}_objects PRIVATE -O1)
  target_link_libraries(test_${name}_objects PRIVATE GTest::gmock ${test_LINK} $<$<BOOL:${test_KOKKOS}>:Kermes::kermes>)
  add_executable(test_${name} $<TARGET_OBJECTS:test_${name}_objects>)
  target_link_libraries(test_${name} PRIVATE Kermes::kermes GTest::gmock ${test_LINK}
                        $<IF:$<BOOL:${test_KOKKOS}>,$<TARGET_OBJECTS:kermes_test_main>,GTest::gtest_main>)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_PROC_BIND=false)
endfunction()

add_subdirectory(algorithms)
add_subdirectory(losses)
if(KERMES_MPI)
  add_subdirectory(mpi)
endif()
add_subdirectory(runtime)
add_subdirectory(io)
add_subdirectory(tables)
add_subdirectory(fuzz)
add_subdirectory(benchmarks)
add_subdirectory(command)
