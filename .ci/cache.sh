# shellcheck shell=bash
# Sourced from the root by the steps that compile. With paths relative to the root, all checkouts share one cache.
source cmake/packages.sh
install_missing ccache
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
