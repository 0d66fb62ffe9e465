# shellcheck shell=bash
# Sourced from the root by each target's script, whose argument is quick or full.
source .ci/cache.sh
targets=$PWD/build/targets depth=$1
mkdir -p "$targets"

is_quick() { [ "$depth" = quick ]; }

# once FOLDER COMMAND... fills a folder of build/targets, unless an earlier run has finished that.
once() (
  [ ! -e "$targets/$1/complete" ] || exit 0
  rm -rf "${targets:?}/$1" && mkdir -p "$targets/$1" && cd "$targets/$1" || exit
  "${@:2}"
  touch complete
)

# debian SUITE ARCHITECTURE ARGUMENT... runs apt-get on lists of its own, as if nothing were installed.
debian() {
  local state=$targets/apt/$1-$2 mirror
  local apt=(apt-get -qq -oDir::Etc::SourceList="$state/sources.list" -oDir::Etc::SourceParts="$state/parts"
    -oDir::State::Lists="$state/lists" -oDir::State::Status=/dev/null -oDir::Cache="$state" -oDir::Cache::Archives="$PWD"
    -oAPT::Architecture="$2" -oAPT::Architectures="$2" -oAPT::Sandbox::User="$(id -un)" -oDebug::NoLocking=1)
  if [ ! -e "$state/updated" ]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1)
    mkdir -p "$state"/{lists/partial,parts}
    echo "deb $mirror $1 main" >"$state/sources.list"
    "${apt[@]}" update
    touch "$state/updated"
  fi
  "${apt[@]}" "${@:3}"
}

unpack_packages() { for package in *.deb; do dpkg -x "$package" . && rm "$package"; done; }

from_conda_forge() { micromamba create --quiet --yes --prefix "$PWD/env" --channel conda-forge "$@"; }

# configure NAME ARGUMENT... configures Kermes into build/targets/NAME.
configure() {
  cmake -S . -B "$targets/$1" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}"
}

# build NAME [TARGET...]
build() { cmake --build "$targets/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}" -- -k 0; }

# run_tests NAME ARGUMENT...
run_tests() { ctest --test-dir "$targets/$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"; }
