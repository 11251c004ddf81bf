# shellcheck shell=bash disable=SC2154 # setup.sh sets the rest
# Part of ./dev: ./dev fuzz.

fuzz_targets=(expression declaration signature npy npz table tiff cache includes tuning)
fuzz_seconds=300

# The corpus grows from run to run. The working folder holds only files for sources to include.
fuzz_one() {
    local folder=$PWD/build/fuzz/runs/$1 fuzzer=$PWD/build/fuzz/tests/fuzz/fuzzer status=0
    python3 tests/fuzz/seeds.py "$1" "$folder"
    mkdir -p "$folder/corpus"
    cd "$folder/work" || exit
    UBSAN_OPTIONS=print_stacktrace=1 "$fuzzer" --target="$1" -max_total_time="$fuzz_seconds" \
        -timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=256 -max_len=8192 -dict=../dictionary \
        -artifact_prefix="$folder/" ../corpus ../seeds >../log 2>&1 || status=$?
    if ((status)); then
        grep -v '^#[0-9]*\s\+[A-Za-z]' ../log | tail -n 60
    else
        grep '^#[0-9]*\s\+DONE' ../log
    fi
    return "$status"
}

command_fuzz() {
    local name
    if [[ ${1:-} == --seconds ]]; then
        [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || usage_error "--seconds takes a whole number above 0"
        fuzz_seconds=$2
        shift 2
    fi
    check_names "${fuzz_targets[*]}" "$@"
    (($#)) || set -- "${fuzz_targets[@]}"
    # llvm has the symbolizer, which puts names in reports.
    need_packages "${build_packages[@]}" clang libclang-rt-dev llvm
    CC=clang build fuzz -Dfuzz=true -Dvkfft=disabled -Db_sanitize=address,undefined \
        -Db_lundef=false -Doptimization=1 \
        -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
    for name; do
        eval "fuzz_$name() { fuzz_one $name; }"
    done
    run_steps fuzz "$@"
}
