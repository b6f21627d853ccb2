# How .ci/install and .ci/matrix get their tools. GPUJOB_TOOLS says where those go that are not the machine's own.

tools=${GPUJOB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/gpujob-tools}
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)

# install_debian PACKAGE...
install_debian() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# is_installed FOLDER WORD... succeeds if the folder was made from just those words.
is_installed() { [ "$(cat "$1/.packages" 2>/dev/null)" = "${*:2}" ]; }

# install_conda NAME PACKAGE... makes $tools/NAME.
install_conda() {
  local prefix=$tools/$1
  shift
  ! is_installed "$prefix" "$@" || return 0
  command -v micromamba >/dev/null || { echo "micromamba is not on PATH: install it first"; exit 1; }
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
    { echo "micromamba cannot install $*"; exit 1; }
  echo "$*" >"$prefix/.packages"
}

# install_cuda VERSION makes $tools/cuda-VERSION, with the compilers and headers of that toolkit.
install_cuda() {
  install_conda "cuda-$1" "cuda-version=$1" cuda-nvrtc cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev cuda-cccl
}

# install_system NAME SUITE PACKAGE... makes $tools/systems/NAME, a Debian of that suite with only those packages.
install_system() {
  local system=$tools/systems/$1 suite=$2 mirror sources
  shift 2
  ! is_installed "$system" "$suite" "$@" || return 0
  install_debian mmdebstrap
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  sources=("deb $mirror $suite main")
  [ "$suite" != experimental ] || sources+=("deb $mirror sid main") # it is no whole system
  rm -rf "$system"
  mkdir -p "$tools/systems"
  # It reaches the mirror as this machine's apt does.
  mmdebstrap --quiet --variant=essential --dpkgopt=force-unsafe-io --include="$*" --aptopt="APT::Default-Release \"$suite\"" \
    --aptopt="$(apt-config dump Acquire::http Acquire::Check-Valid-Until Acquire::Check-Date)" \
    "${suite/experimental/sid}" "$system" "${sources[@]}"
  echo "$suite $*" >"$system/.packages"
}
