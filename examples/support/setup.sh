# shellcheck shell=bash
# Shared by examples/run, tests/run, benchmarks/run and .ci/run. Sets `root` to the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}

say() { printf '%s\n' "$*" >&2; }
die() { say "$*" && exit 1; }

has_program() { command -v "$1"; }
has_header() { printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${2:-${CXX:-c++}}" -E -x c++ -; }
has_module() { /usr/bin/python3 -c "import $1"; }

# Is what this Debian package provides here, from whatever source?
is_present() {
    case $1 in
    g++) has_program "${CXX:-g++}" ;;
    ninja-build) has_program ninja ;;
    libboost-dev) has_header boost/multiprecision/cpp_bin_float.hpp ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libgmp-dev) has_header gmp.h ;;
    libmpfr-dev) has_header mpfr.h ;;
    libeigen3-dev) has_header eigen3/Eigen/Core ;;
    libbenchmark-dev) has_header benchmark/benchmark.h ;;
    libsundials-dev) has_header cvode/cvode.h ;;
    libopenmpi-dev) has_header mpi.h mpicxx ;;
    openmpi-bin) has_program mpirun ;;
    catch2) has_header catch2/catch.hpp || has_header catch2/catch_all.hpp ;;
    gnuplot-nox) has_program gnuplot ;;
    clang) has_program clang++ ;;
    libclang-rt-dev) echo 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }' |
        clang++ -fsanitize=fuzzer,address -x c++ - -o /dev/null ;;
    g++-aarch64-linux-gnu) has_program aarch64-linux-gnu-g++ ;;
    g++-mingw-w64-x86-64-posix) has_program x86_64-w64-mingw32-g++-posix ;;
    libc++-dev | libc++abi-dev) printf '#include <new>\nint main() {}' | clang++ -stdlib=libc++ -x c++ - -o /dev/null ;;
    dpkg-dev) has_program dpkg-shlibdeps ;;
    wine64) has_program wine ;;
    qemu-user) has_program qemu-aarch64 ;;
    chromium) has_program chromium || has_program chromium-browser ;;
    chromium-driver) has_program chromedriver ;;
    python3) has_module unittest ;;
    python3-dev) has_module "os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')" ;;
    python3-venv) has_module ensurepip ;;
    python3-selenium) has_module selenium ;;
    # ParaView's package brings this module too, and conflicts with python3-vtk9.
    python3-vtk9) has_module vtkmodules.vtkIOXML ;;
    *) has_program "$1" ;;
    esac >/dev/null 2>&1
}

# require PACKAGE...: installs the missing ones on Debian and Ubuntu; elsewhere lists them and exits.
require() {
    local package missing=() as_root=(env)
    for package; do is_present "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0

    has_program apt-get >/dev/null ||
        die "Please install what these Debian packages provide, then run this again: ${missing[*]}"
    if ((EUID != 0)); then
        has_program sudo >/dev/null || die "Please run this as root first: apt-get install ${missing[*]}"
        as_root=(sudo env)
    fi
    say "Installing what is missing: ${as_root[*]%env}apt-get install ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || say "Could not refresh the package lists; trying the old ones."
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-remove \
        -o DPkg::Lock::Timeout=120 "${missing[@]}" >&2 </dev/null || die "Could not install: ${missing[*]}"
}

# require_build_tools PACKAGE...: the same, plus what every build needs.
require_build_tools() { require g++ cmake ninja-build libboost-dev "$@"; }

# python_with DIR REQUIREMENT...: an environment of Python that has these from PyPI.
python_with() {
    local dir=$1
    shift
    require python3 python3-dev python3-venv
    [[ -x $dir/bin/python ]] || /usr/bin/python3 -m venv "$dir"
    "$dir/bin/python" -m pip install --quiet "$@" >&2 || die "Could not install: $*"
}

# One job a core, as long as each compiler has 2 GB. CMAKE_BUILD_PARALLEL_LEVEL overrides it.
job_count() {
    local jobs bytes limit
    jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
    bytes=$(awk '/^MemAvailable/ { printf "%.0f", $2 * 1024 }' /proc/meminfo 2>/dev/null || true)
    for limit in "$bytes" "$(cat /sys/fs/cgroup/memory.max 2>/dev/null)"; do
        if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 2000000000 < jobs)); then jobs=$((limit / 2000000000)); fi
    done
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs > 0 ? jobs : 1))}"
}

# configure DIR [CMAKE_ARGUMENT...]: silent unless it fails.
configure() {
    local log
    log=$(cmake -S "$root" -B "$@" 2>&1) || die "$log"
}

# build DIR [TARGET...]: prints to standard error only.
build() {
    local dir=$1
    shift
    cmake --build "$dir" --parallel "$(job_count)" --target "${@:-all}" >&2 </dev/null
}
