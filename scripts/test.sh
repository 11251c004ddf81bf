# shellcheck shell=bash disable=SC2154 # setup.sh sets the rest
# Part of ./dev: the tiers, subjects and stages of ./dev test.

test_stages=(c interfaces python wheel shapes sanitize sanitize-c threads oclgrind)
test_subjects=(runtime memory profile program array patterns expr graph ops linalg fft ndimage sparse eval
    kernel io sim numpy mpi cli pyopencl project)

# What a stage runs: the tier "quick" or "all", of these subjects or, if there are none, of all.
tier=all
subjects=()

# A stage may have no tests in the subjects that were named, but it must have some in the whole tree.
may_be_empty() {
    ((${#subjects[@]}))
}

is_chosen() {
    ((${#subjects[@]} == 0)) || [[ " ${subjects[*]} " == *" $1 "* ]]
}

run_pytest() {
    local cores subject options=() status=0 found_nothing=5
    cores=$(nproc)
    [[ $tier == quick ]] || options+=(--full)
    for subject in "${test_subjects[@]}"; do
        is_chosen "$subject" || options+=("--deselect=tests/$subject/" "--ignore=tests/$subject")
    done
    "$python" -m pytest -q --numprocesses $((cores < 4 ? cores : 4)) --dist worksteal \
        "${options[@]}" "$@" || status=$?
    ((status == found_nothing)) && may_be_empty && return
    return "$status"
}

# run_meson_tests BUILD [--suite NAME] OPTION...
run_meson_tests() {
    local folder=build/$1 subject listed options=("${@:2}")
    [[ $tier != quick ]] || options+=(--no-suite full)
    for subject in "${test_subjects[@]}"; do
        is_chosen "$subject" || options+=(--no-suite "$subject")
    done
    # When nothing matches, Meson's list may fail or say so, and its run calls it success.
    listed=$(meson test -C "$folder" --no-rebuild --list "${options[@]}") || listed=
    if [[ -z $listed || $listed == *"No "*"tests defined"* ]]; then
        may_be_empty || die "$folder has no such tests: ${options[*]}"
        return
    fi
    meson test -C "$folder" --no-rebuild --print-errorlogs "${options[@]}"
}

test_c() {
    run_meson_tests dev
}

test_interfaces() {
    "$python" scripts/interfaces/record.py . build/dev
}

test_python() {
    run_pytest
}

test_wheel() {
    command_wheel
    # The tests share environments that take long to make, so one process runs them.
    run_pytest -m wheel --numprocesses 0 tests/project/test_wheel.py
}

# One test at a time, since some take most of the device's memory.
test_large() {
    "$python" -m pytest -q tests/large
}

test_shapes() {
    export CLARET_KERNEL_SHAPE=gpu
    run_meson_tests dev --suite shapes
    CLARET_KERNEL_SHAPE=gpu-lookback run_meson_tests dev --suite lookback
    run_pytest -m shapes
    CLARET_KERNEL_SHAPE=gpu-lookback run_pytest -m lookback
}

test_sanitize-c() {
    build sanitize "${dev_options[@]}" -Db_sanitize=address,undefined -Db_lundef=false \
        -Doptimization=1 -Dc_args=-fno-sanitize-recover=all
    export CLARET_BUILD=$PWD/build/sanitize
    # NVIDIA's driver maps memory in the shadow gap. A status of its own keeps a report from
    # passing for an error that a test expects.
    export ASAN_OPTIONS=allocator_may_return_null=1:protect_shadow_gap=0:exitcode=99
    # The leak checker guesses the extent of a loaded library's thread-local memory, and crashes
    # when it guesses wrong.
    ASAN_OPTIONS+=:intercept_tls_get_addr=0
    # A driver's LLVM replaces a thread's signal stack where it wants a larger one. The sanitizer
    # would unmap that one as its own when the thread exits, and die.
    ASAN_OPTIONS+=:use_sigaltstack=0
    export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99
    export LSAN_OPTIONS="suppressions='$PWD/scripts/driver-leaks.supp':print_suppressions=0"
    run_meson_tests sanitize --timeout-multiplier 3
}

test_sanitize() {
    test_sanitize-c
    # These only start programs, so leaks count. None of them may import the package.
    local tool_tests=(tests/cli tests/io/test_{limits,numpy_files,table_lines,text_tables}.py
        tests/project/test_examples.py)
    run_pytest "${tool_tests[@]}" --deselect tests/cli/test_bench.py::test_compare \
        --deselect tests/project/test_examples.py::test_particles_on_several_ranks
    # These check compilers' and kernels' work, which the sanitizers do not see.
    local unseen=(--ignore tests/project/test_install.py --ignore tests/project/test_manual_c.py
        --ignore tests/project/test_manual_python.py
        --ignore tests/mpi/test_mpi.py --ignore tests/project/test_interfaces.py
        --deselect tests/expr/test_operators.py::test_operation)
    # The rest load the library into Python, whose own leaks would drown ours. The C++ library
    # comes too, or the sanitizer could not pass on the exceptions of a driver's compiler.
    LD_PRELOAD="$(${CC:-cc} -print-file-name=libasan.so) libstdc++.so.6" \
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 PYTHONMALLOC=malloc \
        run_pytest "${tool_tests[@]/#/--ignore=}" "${unseen[@]}"
}

# ThreadSanitizer needs certain addresses to be free, which some kernels' random layouts deny it.
test_threads() {
    local probe=build/threads-probe fixed_layout=(setarch "$(uname -m)" -R)
    local programs
    "${fixed_layout[@]}" true 2>/dev/null || fixed_layout=(env)
    echo 'int main(void) { return 0; }' | ${CC:-cc} -fsanitize=thread -x c - -o "$probe"
    for _ in {1..20}; do
        "${fixed_layout[@]}" "$probe" && continue
        echo "skipped: ThreadSanitizer cannot run with this kernel's address layout"
        return
    done
    configure threads -Dtests=true -Db_sanitize=thread -Db_lundef=false -Doptimization=0
    ninja -C build/threads build.ninja >/dev/null
    mapfile -t programs < <(meson test -C build/threads --no-rebuild --list --suite threads |
        sed -E 's|.*[ :]|tests/test_|')
    ninja -C build/threads -j "$(nproc)" "${programs[@]}"
    # The drivers are not instrumented, so their own synchronisation is partly unseen.
    export TSAN_OPTIONS=ignore_noninstrumented_modules=1:report_thread_leaks=0:halt_on_error=1
    "${fixed_layout[@]}" meson test -C build/threads --no-rebuild --print-errorlogs --suite threads
}

test_oclgrind() {
    local simulated=(--timeout-multiplier 10 --wrapper "'$PWD/scripts/under-oclgrind'")
    CLARET_KERNEL_SHAPE=gpu run_meson_tests dev --suite shapes "${simulated[@]}"
    CLARET_KERNEL_SHAPE=gpu-lookback run_meson_tests dev --suite lookback "${simulated[@]}"
    CLARET_KERNEL_SHAPE=cpu run_meson_tests dev --suite lookback "${simulated[@]}"
}

share_caches() {
    # Compiling kernels is most of the work, so the stages share caches, apart from the user's.
    export CLARET_CACHE_DIR=$PWD/build/cache/claret POCL_CACHE_DIR=$PWD/build/cache/pocl
    export CLARET_BUILD=$PWD/build/dev
    # Saving a program makes PoCL compile it a second time. Tests of the cache turn it on.
    export CLARET_CACHE_MB=0
    mkdir -p "$CLARET_CACHE_DIR" "$POCL_CACHE_DIR"
}

command_test() {
    check_names "quick all ${test_subjects[*]} ${test_stages[*]} large" "$@"
    local word stages=()
    tier=
    for word; do
        if [[ $word == quick || $word == all ]]; then
            tier=$word
        elif [[ " ${test_subjects[*]} " == *" $word "* ]]; then
            subjects+=("$word")
        else
            stages+=("$word")
        fi
    done
    if ((${#stages[@]})); then
        tier=${tier:-all}
    elif ((${#subjects[@]})); then
        tier=${tier:-quick} stages=(c python shapes)
    elif [[ $tier == all ]]; then
        stages=(c interfaces python wheel shapes sanitize threads oclgrind)
    else
        tier=quick stages=(c interfaces python shapes)
    fi

    set -- "${stages[@]}"
    local packages=("${dev_packages[@]}")
    [[ " $* " != *" python "* ]] || packages+=(g++ cmake binutils)
    [[ " $* " != *" wheel "* ]] || packages+=(binutils)
    [[ " $* " != *" oclgrind "* ]] || packages+=(oclgrind)
    need_packages "${packages[@]}"
    [[ ! " $* " =~ \ (interfaces|python|wheel|shapes|sanitize|large)\  ]] || need_python test
    build dev "${dev_options[@]}"
    need_device dev

    share_caches
    run_steps test "$@"
}
