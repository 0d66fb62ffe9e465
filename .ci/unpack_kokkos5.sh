#!/usr/bin/env bash
# Unpack Debian unstable's Kokkos 5 and Debian 13's GCC 14 into DIR, to check the sources against them on Debian 12.
# Nothing outside DIR changes.
# usage: unpack_kokkos5.sh DIR
set -euo pipefail
mkdir -p "$1"/apt/{lists/partial,parts}
dir=$(realpath "$1") && cd "$dir/apt"

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1)
printf "deb $mirror %s main\n" sid trixie >sources.list
apt=(apt-get -qq -oDir::Etc::SourceList="$PWD/sources.list" -oDir::Etc::SourceParts="$PWD/parts"
  -oDir::State::Lists="$PWD/lists" -oDir::Cache="$PWD" -oAPT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" download libkokkos-dev/sid
runtime=$(dpkg -f libkokkos-dev_*.deb Depends | grep -o 'libkokkos[0-9.]*')
"${apt[@]}" download "$runtime/sid" {libc6,libstdc++6,libgomp1,libgcc-s1}/trixie \
  {{g++,gcc,cpp}-14-x86-64-linux-gnu,libstdc++-14-dev,libgcc-14-dev,libisl23,libmpc3,libmpfr6,libgmp10}/trixie
for package in *.deb; do dpkg -x "$package" "$dir"; done

lib=$dir/usr/lib/x86_64-linux-gnu include=$dir/usr/include/kokkos
sed -i "s|\"/usr/include/kokkos|\"$include|; s|\"/usr/lib/x86_64-linux-gnu/libkokkos|\"$lib/libkokkos|" "$lib"/cmake/Kokkos/*.cmake
# Its CMake files name two header-only components as archives, which the package leaves out.
for part in algorithms simd; do ar rc "$lib/libkokkos$part.a"; done

# The compiler runs on the C library that came with it. The system's linker could not load its plugin.
on_own_libraries() { # SCRIPT PROGRAM [ARGUMENT...]
  printf '#!/bin/bash\nexec %s"$@"\n' "$(printf '%q ' "$lib/ld-linux-x86-64.so.2" --library-path "$lib" "${@:2}")" >"$1"
  chmod +x "$1"
}
for program in "$dir"/usr/libexec/gcc/x86_64-linux-gnu/14/{cc1plus,collect2}; do
  mv "$program" "$program.real" && on_own_libraries "$program" "$program.real"
done
on_own_libraries "$dir/g++-14" "$dir/usr/bin/x86_64-linux-gnu-g++-14" -fno-use-linker-plugin \
  -isystem "$dir/usr/include/x86_64-linux-gnu/c++/14"

# The package has the CUDA headers but no CUDA library: enough to compile, not to link.
rm -rf "$dir/cuda-include" && cp -r "$include" "$dir/cuda-include" && cd "$dir/cuda-include"
sed -i -E 's@/\* #undef (KOKKOS_ENABLE_CUDA|KOKKOS_ARCH_HOPPER(90)?|DESUL_ATOMICS_ENABLE_CUDA) \*/@#define \1@' \
  KokkosCore_config.h desul/atomics/Config.hpp
sed -i '/_OPENMP.hpp/{p;s/_OPENMP/_CUDA/}' KokkosCore_Config_{Declare,Fwd}Backend.hpp
sed -i '/^#define KOKKOS_SETUP_HPP_/a #include <setup/Kokkos_Setup_Cuda.hpp>' KokkosCore_Config_SetupBackend.hpp
