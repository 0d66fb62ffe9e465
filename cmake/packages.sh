# shellcheck shell=bash
# Debian package helpers for the set-up and CI scripts.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_missing() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts the archives of a source package into the working directory. It needs no deb-src line.
download_source() {
  [ -n "$(apt-get indextargets)" ] || as_root apt-get update -qq
  mkdir -p apt/lists/partial apt/parts
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' \
    "Origin: $(. /etc/os-release && echo "${NAME%% *}")" | sort -u >apt/sources.list
  local apt=(apt-get -qq -oDir::Etc::SourceList="$PWD/apt/sources.list" -oDir::Etc::SourceParts="$PWD/apt/parts"
    -oDir::State::Lists="$PWD/apt/lists" -oDir::Cache="$PWD/apt" -oAPT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" source --tar-only "$1"
}
