# The library is built from parts. Each sees the headers of its own layer and of those below it, and only a part
# marked KOKKOS goes through the device compiler.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Installed programs find the library relative to themselves, so the prefix can move.
file(RELATIVE_PATH programs_to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(own_directory $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
list(APPEND CMAKE_INSTALL_RPATH ${own_directory} ${own_directory}/${programs_to_libraries})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

set(kermes_includes_algorithms algorithms algorithms/include algorithms/backend/include)
set(kermes_includes_runtime ${kermes_includes_algorithms} runtime runtime/include)
set(kermes_includes_io ${kermes_includes_runtime} io io/include)
set(kermes_public_includes ${kermes_includes_io})
list(FILTER kermes_public_includes INCLUDE REGEX "include$")

set(kermes_definitions $<$<BOOL:${KERMES_MPI}>:KERMES_MPI> $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:KERMES_KOKKOS_KERNELS>
                       $<$<BOOL:${KERMES_PORTABLE_KERNELS}>:KERMES_PORTABLE_KERNELS>)

add_library(kermes)
add_library(Kermes::kermes ALIAS kermes)
target_compile_features(kermes PUBLIC cxx_std_17)
target_compile_definitions(kermes PUBLIC ${kermes_definitions})
target_link_libraries(kermes PUBLIC Kokkos::kokkos HDF5::HDF5 $<$<BOOL:${KERMES_MPI}>:MPI::MPI_C>)
if(KERMES_KOKKOS_KERNELS)
  target_link_libraries(kermes PRIVATE Kokkos::kokkoskernels)
endif()
# Intel's compiler reorders sums and rounds quotients loosely by default, also in the caller's inlined predictor.
set(kermes_precise $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
target_compile_options(kermes PUBLIC ${kermes_precise})
set_target_properties(kermes PROPERTIES VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
foreach(directory IN LISTS kermes_public_includes)
  target_include_directories(kermes PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${directory}>)
endforeach()

function(kermes_compile_settings target layer)
  list(TRANSFORM kermes_includes_${layer} PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE directories)
  target_include_directories(${target} PRIVATE ${directories})
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_compile_definitions(${target} PRIVATE ${kermes_definitions} OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_compile_options(${target} PRIVATE ${kermes_precise} -Wall -Wextra $<$<BOOL:${KERMES_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# kermes_objects(NAME LAYER layer [KOKKOS] SOURCES file... [LINK target...]) makes the object library kermes_NAME.
function(kermes_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 part "KOKKOS" "LAYER" "SOURCES;LINK")
  add_library(kermes_${name} OBJECT ${part_SOURCES})
  kermes_compile_settings(kermes_${name} ${part_LAYER})
  target_link_libraries(kermes_${name} PRIVATE ${part_LINK})
  # Fused or reordered arithmetic would give each backend its own bits.
  target_compile_options(kermes_${name} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno)
  # Unrolling and vectorising are hints, and Clang warns of each one that it does not take.
  target_compile_options(kermes_${name} PRIVATE $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-pass-failed>)
  # With CMAKE_UNITY_BUILD, a part parses Kokkos once. Other files stay apart, where a missing include shows.
  set_target_properties(kermes_${name} PROPERTIES UNITY_BUILD_CODE_AFTER_INCLUDE "#undef KERMES_INSTANTIATE")
  if(NOT part_KOKKOS)
    set_target_properties(kermes_${name} PROPERTIES UNITY_BUILD OFF)
  else()
    target_link_libraries(kermes_${name} PRIVATE Kokkos::kokkos)
    if(Kokkos_ENABLE_CUDA AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
      target_compile_options(kermes_${name} PRIVATE --fmad=false)
    endif()
  endif()
endfunction()

# The same, as a part of the library.
function(kermes_part name)
  kermes_objects(${ARGV})
  target_sources(kermes PRIVATE $<TARGET_OBJECTS:kermes_${name}>)
endfunction()
