#!/usr/bin/env bash
# On Debian or Ubuntu, builds a wheel with OpenMP that needs no other library, into build/wheel/dist.
# usage: wheel.sh [PYTHON]
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh
work=$PWD/build/wheel
install_missing python3-venv python3-dev zlib1g-dev
cmake/setup.sh

# Debian's HDF5 would bring some thirty libraries along, for its network drivers.
build_hdf5() (
  echo "Building a static HDF5 into build/wheel/hdf5 (log: build/wheel/hdf5.log)"
  rm -rf "$work/sources" && mkdir -p "$work/sources" && cd "$work/sources"
  download_source hdf5
  tar -xf hdf5_*.orig.tar.?z --strip-components=1
  mkdir objects && cd objects # its checks write to the working directory
  cmake .. -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG -w" \
    -DCMAKE_INSTALL_PREFIX="$work/hdf5" -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DHDF5_ENABLE_Z_LIB_SUPPORT=ON \
    -D{BUILD_SHARED_LIBS,BUILD_TESTING,HDF5_ENABLE_SZIP_SUPPORT}=OFF \
    -DHDF5_BUILD_{CPP_LIB,EXAMPLES,HL_LIB,TOOLS,UTILS}=OFF >"$work/hdf5.log"
  cmake --build . --target install >>"$work/hdf5.log"
  cd "$work" && rm -rf sources && touch hdf5/complete
)
[ -e "$work/hdf5/complete" ] || build_hdf5

"${1:-/usr/bin/python3}" -m venv --clear "$work/tools"
PATH=$work/tools/bin:$PATH
pip install --quiet auditwheel patchelf scikit-build-core nanobind
rm -rf "$work/plain"
CMAKE_PREFIX_PATH=$work/hdf5:$PWD/build/dependencies:${CMAKE_PREFIX_PATH:-} \
  CMAKE_ARGS="-DHDF5_ROOT=$work/hdf5 -DHDF5_USE_STATIC_LIBRARIES=ON -DCMAKE_CXX_STANDARD_LIBRARIES=-lz -DKERMES_NETCDF=OFF" \
  SKBUILD_BUILD_DIR="$work/{wheel_tag}" pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/plain" .
auditwheel repair --wheel-dir "$work/dist" "$work"/plain/*.whl
