#!/usr/bin/env bash
# Trains every scenario with 1, 2 and 3 threads, also on the host beside a device, and compares the saved bytes.
# usage: same_files.sh TEST_PROGRAM
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for threads in 1 2 3; do
  KERMES_MODEL_FOLDER=$folder/$threads OMP_NUM_THREADS=$threads OMP_WAIT_POLICY=passive \
    "$1" --gtest_brief=1 --gtest_filter='SameBits.MeetsTheExpectedHash/*:*.OnTheHostBesideADevice'
  test -s "$folder/$threads/default/squared.h5"
  for backend in "$folder/$threads"/*; do diff -r "$folder/1/default" "$backend"; done
done
