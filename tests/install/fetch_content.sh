#!/usr/bin/env bash
# Builds Kermes as a shared library inside another project, which fetches it from a local git URL.
# usage: fetch_content.sh SOURCE [CMake argument...]
set -euo pipefail
source=$1
rm -rf fetching && mkdir -p fetching/repository && cd fetching

# A repository of the working tree, which need not be committed, or even be a checkout.
cp -r "$source"/{CMakeLists.txt,cmake,algorithms,runtime,io} repository
git() { env -u GIT_DIR -u GIT_INDEX_FILE -u GIT_WORK_TREE git -C repository -c user.name=test -c user.email=test "$@"; }
git init --quiet --initial-branch=main
git add .
git commit --quiet --no-gpg-sign --no-verify --message=Snapshot

cmake -S "$source/tests/install/fetch_content" -B build -DKERMES_URL="file://$PWD/repository" -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_UNITY_BUILD=ON "${@:2}"
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
build/consumer
cd .. && rm -rf fetching
