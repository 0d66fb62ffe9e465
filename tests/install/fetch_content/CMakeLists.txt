# With no build type nothing is optimised, which keeps this second build of the library short.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Kermes GIT_REPOSITORY ${KERMES_URL} GIT_TAG main)
FetchContent_MakeAvailable(Kermes)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Kermes::kermes)
