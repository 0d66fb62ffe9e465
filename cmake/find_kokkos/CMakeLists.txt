# Configures only where CMake can find a Kokkos; setup.sh builds one otherwise.
cmake_minimum_required(VERSION 3.20)
project(FindKokkos CXX)
find_package(Kokkos REQUIRED)
