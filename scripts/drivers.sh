# shellcheck shell=bash disable=SC2154 # setup.sh and test.sh set the rest
# Part of ./dev: ./dev test-drivers.

driver_names=(pocl pocl6 intel rusticl rusticl-quick small)

# use_driver NAME PACKAGE: each has an environment of its own, or PoCL resolves to an old release.
use_driver() {
    local folder=$PWD/build/drivers/$1
    if [[ ! -d $folder/etc/OpenCL/vendors ]]; then
        has_command micromamba ||
            die "this needs micromamba, to install $2 from conda-forge; see docs/reference/install.md"
        micromamba create --yes --quiet --prefix "$folder" --override-channels -c conda-forge "$2"
    fi
    export OCL_ICD_VENDORS=$folder/etc/OpenCL/vendors/ POCL_CACHE_DIR=$PWD/build/cache/$1-driver
    unset OCL_ICD_FILENAMES CLARET_DEVICE
    # NumPy would load the system's C++ library first, which may be too old for the driver.
    export LD_LIBRARY_PATH=$folder/cxx${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    mkdir -p "$folder/cxx"
    ln -sf ../lib/libstdc++.so.6 "$folder/cxx/"
    build/dev/cli/claret devices
}

run_suites() {
    local status=0
    run_meson_tests dev --timeout-multiplier 3 || status=1
    run_pytest || status=1
    return "$status"
}

driver_pocl() {
    use_driver pocl 'pocl-cpu>=7'
    run_suites
}

# Its compiler, like PoCL 5's, has a fault that the GPU shapes must avoid.
driver_pocl6() {
    use_driver pocl6 pocl-cpu=6
    CLARET_KERNEL_SHAPE=gpu run_meson_tests dev --suite shapes --timeout-multiplier 3
}

driver_intel() {
    use_driver intel intel-opencl-rt
    # It has no cache of its own, and every process and rank would compile each kernel again.
    unset CLARET_CACHE_MB
    run_suites
}

# Installing the package would add its platforms to the whole machine, so it is only unpacked.
use_rusticl() {
    local folder=$PWD/build/drivers/rusticl package needs=()
    if [[ ! -f $folder/vendors/rusticl.icd ]]; then
        has_command apt-get || die "this needs apt-get, to fetch mesa-opencl-icd"
        as_root apt-get update -qq || true
        # Only the missing ones, since naming an installed package would upgrade it.
        for package in $(apt-cache depends mesa-opencl-icd | sed -n 's/^ *Depends: \([^<]\)/\1/p'); do
            [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" 2>/dev/null) == ii* ]] || needs+=("$package")
        done
        ((${#needs[@]} == 0)) || install_packages "${needs[@]}"
        rm -rf "$folder"
        mkdir -p "$folder/vendors"
        (cd "$folder" && apt-get download -qq mesa-opencl-icd && dpkg -x ./*.deb .)
        echo "$folder"/usr/lib/*/libRusticlOpenCL.so.1 >"$folder/vendors/rusticl.icd"
    fi
    # Mesa 22 shows its CPU device for LP_CL, and later releases for RUSTICL_ENABLE.
    export OCL_ICD_VENDORS=$folder/vendors/ LP_CL=1 RUSTICL_ENABLE=llvmpipe
    export MESA_SHADER_CACHE_DIR=$PWD/build/cache/rusticl-driver CLARET_SELF_CHECK=0
    unset OCL_ICD_FILENAMES CLARET_DEVICE
    build/dev/cli/claret devices
}

driver_rusticl-quick() {
    use_rusticl
    run_pytest tests/kernel/test_capped_loops.py tests/runtime/test_kernel_families.py
}

driver_rusticl() {
    local status=0
    driver_rusticl-quick || status=1
    build/dev/cli/claret check || status=1
    tier=quick run_meson_tests dev --timeout-multiplier 3 || status=1
    run_pytest tests/large/test_long_loops.py || status=1
    return "$status"
}

# The machine's own driver, passing for GPUs with little; see tests/support/simulated/device.h.
driver_small() {
    local limits status=0
    for limits in "group=256 local=16384" "group=64 local=4096" "group=16 local=1024"; do
        say "$limits"
        CLARET_SMALL_DEVICE="$limits no-fp64 no-images no-atomics64" \
            run_meson_tests dev --suite simulated || status=1
        CLARET_SMALL_DEVICE=$limits run_meson_tests dev --suite shapes --timeout-multiplier 3 \
            --wrapper "env 'LD_PRELOAD=$PWD/build/dev/tests/libsmall_device.so'" || status=1
    done
    return "$status"
}

command_test-drivers() {
    check_names "${driver_names[*]}" "$@"
    (($#)) || set -- "${driver_names[@]}"
    need_packages "${dev_packages[@]}" g++ binutils
    need_python test
    build dev "${dev_options[@]}"
    need_device dev
    share_caches
    run_steps driver "$@"
}
