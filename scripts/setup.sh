# shellcheck shell=bash
# Part of ./dev: finds or installs what a command needs, and builds.

# shellcheck disable=SC2034 # used by the other parts
build_packages=(gcc libc6-dev meson ninja-build pkg-config python3 opencl-headers libxxhash-dev
    uthash-dev librandom123-dev libminizip-dev zlib1g-dev libjansson-dev libvkfft-dev
    libopenblas0 liblapacke libtiff-dev libhdf5-dev)
# The Python package needs 3.11. Without python3 yet, apt's is taken to be new enough.
package_needs=() package_options=()
if ! command -v python3 >/dev/null || python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    package_needs=(python3-dev) package_options=(-Dpython=true)
fi
mpi_packages=(libopenmpi-dev openmpi-bin)
dev_packages=("${build_packages[@]}" "${mpi_packages[@]}" libcmocka-dev libpng-dev locales "${package_needs[@]}")
dev_options=(-Dtests=true -Dmpi=enabled "${package_options[@]}")
python=${DEV_PYTHON:-build/venv/bin/python}

say() {
    printf '\n== %s\n' "$*"
}

die() {
    echo "dev: $*" >&2
    exit 1
}

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    echo "#include <$1>" | ${CC:-cc} -E -x c - >/dev/null 2>&1
}

# Asks for the thing itself and not dpkg, so that one installed in any other way counts.
has_package() {
    case $1 in
    gcc) ${CC:-cc} --version >/dev/null 2>&1 ;;
    g++) ${CXX:-c++} --version >/dev/null 2>&1 ;;
    ninja-build) has_command ninja ;;
    binutils) has_command nm && has_command readelf ;;
    python3-venv) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
    python3-dev) [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] ;;
    ca-certificates) [[ -d /etc/ssl/certs/ && -n $(ls /etc/ssl/certs/) ]] ;;
    libc6-dev) has_header stdio.h ;;
    opencl-headers) has_header CL/cl.h ;;
    libxxhash-dev) has_header xxhash.h ;;
    libpng-dev) has_header png.h ;;
    libopenmpi-dev) mpicc -E -x c -include mpi.h - </dev/null >/dev/null 2>&1 ;;
    openmpi-bin) has_command mpirun ;;
    uthash-dev) has_header uthash.h ;;
    librandom123-dev) has_header Random123/philox.h ;;
    libclang-rt-dev) [[ -n $(find "$(clang -print-resource-dir 2>/dev/null)" -name '*.fuzzer*.a' 2>/dev/null) ]] ;;
    llvm) has_command llvm-symbolizer ;;
    libvkfft-dev) echo '#include <vkFFT.h>' | ${CC:-cc} -M -MG -x c - 2>/dev/null | grep -q /vkFFT.h ;;
    libopenblas0) [[ $(/sbin/ldconfig -p) == *libopenblas.so.0* ]] ;;
    liblapacke) [[ $(/sbin/ldconfig -p) == *liblapacke.so.3* ]] ;;
    # Only the libraries are used, but their packages' names differ from release to release.
    libtiff-dev) [[ $(/sbin/ldconfig -p) == *libtiff.so.[56]* ]] ;;
    libhdf5-dev) [[ $(/sbin/ldconfig -p) =~ libhdf5(_serial)?\.so\.[1-3][0-9][0-9] ]] ;;
    locales) [[ -f /usr/share/i18n/locales/tr_TR ]] && has_command localedef ;;
    zlib1g-dev) pkg-config --exists zlib 2>/dev/null ;;
    libminizip-dev | libjansson-dev | libcmocka-dev)
        local module=${1#lib}
        pkg-config --exists "${module%-dev}" 2>/dev/null
        ;;
    ocl-icd-opencl-dev) pkg-config --exists OpenCL 2>/dev/null ;;
    ocl-icd-libopencl1) python3 -c 'import ctypes; ctypes.CDLL("libOpenCL.so.1")' 2>/dev/null ;;
    *) has_command "$1" ;;
    esac
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has_command sudo; then
        sudo "$@"
    else
        die "there is no sudo; run this as root, then try again: $*"
    fi
}

install_packages() {
    has_command apt-get ||
        die "missing, by their Debian names: $*. docs/reference/install.md lists what they are."
    ((EUID == 0)) || has_command sudo ||
        die "packages are missing, and there is no sudo. As root, run: apt-get install $*"
    say "installing $*"
    # One unreachable source fails the update, though the others may have all that we need.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ||
        die "could not install: $*. docs/reference/install.md lists what they are."
}

need_packages() {
    local package missing=()
    for package; do
        has_package "$package" || missing+=("$package")
    done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# Asks the library in build/$1, because a driver's file can be present without its hardware.
has_device() {
    CLARET_DEVICE='' python3 - "build/$1/src/libclaret.so" <<'EOF'
import ctypes, sys
sys.exit(ctypes.CDLL(sys.argv[1]).claret_device_find(ctypes.byref(ctypes.c_void_p()), None))
EOF
}

need_device() {
    has_device "$1" && return
    need_packages ocl-icd-libopencl1
    has_device "$1" && return
    install_packages pocl-opencl-icd
    has_device "$1" || die "PoCL is installed, but there is still no OpenCL device; is OCL_ICD_VENDORS set?"
}

# need_python GROUP: the packages of requirements/GROUP.txt, in build/venv.
need_python() {
    [[ -z ${DEV_PYTHON:-} ]] || return 0
    local stamp=build/venv/installed-$1
    if ! "$python" -c 'import pip' 2>/dev/null; then
        need_packages python3 python3-venv ca-certificates
        python3 -m venv --clear build/venv
    fi
    cat requirements/*.txt | cmp -s - "$stamp" && return
    say "installing requirements/$1.txt in build/venv"
    "$python" -m pip install --quiet --disable-pip-version-check -r "requirements/$1.txt"
    cat requirements/*.txt >"$stamp"
}

# configure NAME MESON_OPTION...: sets up build/NAME, and shows Meson's output only on failure.
configure() {
    local folder=build/$1 output
    shift
    if [[ ! -f $folder/build.ninja ]]; then
        output=$(meson setup "$folder" "$@" 2>&1)
    elif (($#)); then
        # A folder knows only the options that there were when it was last generated.
        output=$({ ninja -C "$folder" build.ninja && meson configure "$folder" "$@"; } 2>&1)
    fi || die "$output"
}

build() {
    say "building build/$1"
    configure "$@"
    ninja -C "build/$1" -j "$(nproc)"
}
