# shellcheck shell=bash disable=SC2154 # setup.sh sets the rest
# Part of ./dev: real PyOpenCL programs, on PyOpenCL and through the layer.

# command_test-compat [quick] [PYTEST_OPTION...]
command_test-compat() {
    local group=compat packages=("${dev_packages[@]}") selection=()
    if [[ ${1:-} == quick ]]; then
        group=compat-quick selection=(-m quick)
        shift
    else
        # Some of the programs compile extensions as they are installed.
        packages+=(g++ ocl-icd-opencl-dev)
    fi
    need_packages "${packages[@]}"
    VKFFT_BACKEND=opencl need_python "$group"
    if [[ $group == compat && ! -d build/older-numpy ]]; then
        "$python" -m pip install --quiet --disable-pip-version-check --target build/older-numpy \
            -r requirements/older-numpy.txt
    fi
    if [[ $group == compat ]] && ! cmp -s requirements/suites.txt build/suites/fetched; then
        # Only their source packages hold their tests.
        rm -rf build/suites
        "$python" -m pip download --quiet --disable-pip-version-check --no-deps \
            --no-binary reikna,loopy,pyopencl --dest build/suites -r requirements/suites.txt
        find build/suites -maxdepth 1 -name '*.tar.gz' -exec tar -xf {} -C build/suites ';'
        cp requirements/suites.txt build/suites/fetched
    fi
    build dev "${dev_options[@]}"
    need_device dev
    # As pip does. PyOpenCL has its bytecode, and PYTHONDONTWRITEBYTECODE would deny the layer its own.
    "$python" -m compileall -q build/dev/python/claret build/dev/python/claret/compat/
    say "test-compat"
    CLARET_BUILD=$PWD/build/dev "$python" -m pytest -q tests/compat "${selection[@]}" "$@"
}
