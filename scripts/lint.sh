# shellcheck shell=bash disable=SC2154 # setup.sh sets the rest
# Part of ./dev: the checks of ./dev lint, and ./dev format.

lint_checks=(format layers tree links ruff mypy shell tidy)

# Releases of these lay code out differently and add checks, so one release is the judge.
clang_format=${CLANG_FORMAT:-clang-format-14}
clang_tidy=${CLANG_TIDY:-clang-tidy-14}

# each_source PATTERN COMMAND...: runs the command on the files whose names end in the pattern.
each_source() {
    find include src mpi cli python examples bench tests -type f -print0 | grep -zE "\.($1)\$" | sort -z |
        xargs -0 "${@:2}"
}

lint_format() {
    each_source 'c|h|cl|cu' "$clang_format" --dry-run --Werror
}

lint_layers() {
    python3 scripts/check_layers.py .
}

lint_tree() {
    python3 scripts/check_tree.py .
}

lint_links() {
    python3 scripts/check_links.py .
}

lint_ruff() {
    local status=0
    "$python" -m ruff check . || status=1
    "$python" -m ruff format --check . || status=1
    return "$status"
}

lint_mypy() {
    "$python" -m mypy
}

lint_shell() {
    shellcheck --external-sources dev .ci/run scripts/*.sh scripts/under-oclgrind scripts/run-ranks
}

lint_tidy() {
    configure dev "${dev_options[@]}"
    ninja -C build/dev build.ninja >/dev/null
    # sed drops the count of warnings in system headers, which are not shown.
    each_source c -n 1 -P "$(nproc)" "$clang_tidy" -p build/dev --quiet 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

command_lint() {
    check_names "${lint_checks[*]}" "$@"
    (($#)) || set -- "${lint_checks[@]}"
    local packages=(python3)
    [[ " $* " != *" format "* ]] || packages+=("$clang_format")
    [[ " $* " != *" shell "* ]] || packages+=(shellcheck)
    [[ " $* " != *" tidy "* ]] || packages+=("$clang_tidy" "${dev_packages[@]}")
    need_packages "${packages[@]}"
    [[ ! " $* " =~ \ (ruff|mypy)\  ]] || need_python lint
    run_steps lint "$@"
}

command_format() {
    need_packages "$clang_format"
    need_python lint
    each_source 'c|h|cl|cu' "$clang_format" -i
    "$python" -m ruff check --quiet --select I --fix .
    "$python" -m ruff format .
}
