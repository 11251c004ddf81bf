# shellcheck shell=bash disable=SC2154 # setup.sh sets the rest
# Part of ./dev: ./dev wheel.

wheel_work=$PWD/build/wheel-work
# The C library of this sysroot is the oldest that the wheel runs on.
wheel_tools=(gcc_impl_linux-64=14 sysroot_linux-64=2.28 python=3.11 pip)
wheel_loader=ocl-icd=2.3.4
# The Debian packages whose code goes into the wheel, each with its headers.
declare -A wheel_libraries=(
    [libjansson-dev]='jansson.h jansson_config.h' [libminizip-dev]=minizip
    [librandom123-dev]=Random123 [libvkfft-dev]=vkFFT.h [libxxhash-dev]=xxhash.h
    [opencl-c-headers]=CL [uthash-dev]='uthash.h utlist.h' [zlib1g-dev]='zlib.h zconf.h'
)

conda_install() {
    "$python" scripts/conda_install.py "$wheel_work/packages" "$@"
}

need_wheel_tools() {
    local stamp=$wheel_work/tools/installed wanted
    wanted="${wheel_tools[*]} $wheel_loader $(<requirements/wheel.txt)"
    [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]] || return 0
    say "installing conda-forge's compiler in build/wheel-work"
    rm -rf "$wheel_work"
    conda_install "$wheel_work/tools" "${wheel_tools[@]}"
    # These would have every binary look for libraries in that folder.
    rm "$wheel_work"/tools/lib/gcc/*/14.*/specs
    "$wheel_work/tools/bin/python" -I -m pip install --quiet --disable-pip-version-check \
        --root-user-action ignore --no-warn-script-location -r requirements/wheel.txt
    # With the root as its prefix, the loader looks for drivers in /etc/OpenCL/vendors.
    conda_install --runs-from / "$wheel_work/loader" "$wheel_loader"
    echo "$wanted" >"$stamp"
}

# The compiler must not see the rest of /usr/include, which belongs to a newer C library.
gather_libraries() {
    local package header licences=$wheel_work/bundled/licenses
    mkdir -p "$wheel_work"/{include,lib} "$licences"
    for package in "${!wheel_libraries[@]}"; do
        for header in ${wheel_libraries[$package]}; do
            cp -RL "/usr/include/$header" "$wheel_work/include/"
        done
        cp "/usr/share/doc/$package/copyright" "$licences/${package%-dev}.txt"
    done
    # Since glibc 2.38 Jansson calls strtoll by a new name, which only adds binary numerals.
    local system=/usr/lib/x86_64-linux-gnu
    "$wheel_work/tools/bin/x86_64-conda-linux-gnu-objcopy" --redefine-sym __isoc23_strtoll=strtoll \
        "$system/libjansson.a" "$wheel_work/lib/libjansson.a"
    sed "s|^libdir=.*|libdir=$wheel_work/lib|" "$system/pkgconfig/jansson.pc" >"$wheel_work/lib/jansson.pc"
    cp -L "$wheel_work/loader/lib/libOpenCL.so.1" "$wheel_work/bundled/"
    cp "$wheel_work"/packages/ocl-icd-*/info/licenses/COPYING "$licences/ocl-icd.txt"
}

# Meson archives only a commit, so this makes one, elsewhere, of the tracked files as they are now.
commit_sources() {
    local git=(git --git-dir "$wheel_work/source/.git" --work-tree .)
    git init --quiet --initial-branch main "$wheel_work/source"
    if [[ -e .git ]]; then
        git ls-files -z | "${git[@]}" update-index --add --remove -z --stdin
    else
        "${git[@]}" add --all
    fi
    "${git[@]}" -c user.name=dev -c user.email= commit --quiet --no-gpg-sign --no-verify -m Sources
    git -C "$wheel_work/source" checkout --quiet .
}

# run_tool MODULE ARG...: in the tools' Python, with their compiler. Only a failure shows output.
run_tool() {
    local tools=$wheel_work/tools/bin output
    output=$(env -u CFLAGS -u CPPFLAGS -u LDFLAGS -u CPATH -u LIBRARY_PATH -u PYTHONPATH \
        PKG_CONFIG_PATH="$wheel_work/lib" PATH="$tools:$PATH" CC="$(command -v ccache) x86_64-conda-linux-gnu-gcc" \
        AR=x86_64-conda-linux-gnu-ar C_INCLUDE_PATH="$wheel_work/include" \
        "$tools/python" -I -m "$@" 2>&1) || die "$output"
}

command_wheel() {
    if [[ $(uname -m) != x86_64 ]] || ! has_command dpkg; then
        die "the wheel is built on Debian or Ubuntu for x86-64; elsewhere, use 'pip wheel .'"
    fi
    local package missing=()
    for package in "${!wheel_libraries[@]}"; do
        [[ -f /usr/share/doc/$package/copyright ]] || missing+=("$package")
    done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
    need_packages git pkg-config
    need_python conda
    need_wheel_tools
    rm -rf build/wheel "${wheel_work:?}"/{include,lib,bundled,source,unpacked,build,unchecked}
    gather_libraries

    say "writing the source archive"
    commit_sources
    run_tool build --sdist --no-isolation --outdir "$wheel_work/unchecked" "$wheel_work/source"

    say "building the wheel from that archive, which takes a few minutes"
    mkdir "$wheel_work/unpacked"
    tar -xf "$wheel_work"/unchecked/*.tar.gz -C "$wheel_work/unpacked" --strip-components 1
    run_tool build --wheel --no-isolation --outdir "$wheel_work/unchecked" "$wheel_work/unpacked" \
        -Cbuild-dir="$wheel_work/build" -Ccompile-args=-j"$(nproc)" \
        -Csetup-args=-Dvkfft=enabled -Csetup-args=-Dbundled="$wheel_work/bundled"
    run_tool auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --wheel-dir build/wheel \
        "$wheel_work"/unchecked/*.whl
    mv "$wheel_work"/unchecked/*.tar.gz build/wheel/
    ls build/wheel/*
}
