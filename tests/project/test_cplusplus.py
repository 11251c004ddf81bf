"""The headers' macros in a C++ program."""

import os
import shlex
import subprocess

import pytest
from tool import BUILD, ROOT

PROGRAM = r"""
#include <claret/claret.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(claret_status status)
{
    if (status) std::exit(std::puts(claret_error_message()));
}

static bool are_apart(const claret_sort_options *a, const claret_sort_options *b)
{
    return a->key_bits == 1 && b->key_bits == 2 && a->size == sizeof *a && !b->descending;
}

int main()
{
    enum { LIMIT = -2 };
    std::vector<float> host = {1, 2, 3, 4, 5, 6};
    claret_queue *q;
    claret_array *a, *sums, *noise;
    claret_generator *rng;
    claret_table *table;
    double total;
    int64_t count;
    check(claret_queue_open(&q, CLARET_OPTIONS(claret_queue_options, .profile = true, )));
    check(claret_upload(&a, q, CLARET_F32, CLARET_SHAPE(host.size() / 3, 3), host.data()));
    /* The fields are not in the order of their declaration. */
    check(claret_reduce(&sums, q, CLARET_SUM, CLARET_VALUE(a),
                        CLARET_OPTIONS(claret_reduce_options, .keepdims = true,
                                       .axes = CLARET_AXES(host.size() - 6, 1))));
    check(claret_read_double(&total, sums));
    check(claret_generator_create(&rng, CLARET_PHILOX, 1));
    check(claret_random_draw(&noise, q, rng, CLARET_RANDOM_INTEGERS,
                             CLARET_VALUES(CLARET_VALUE(LIMIT), CLARET_VALUE(0u)),
                             CLARET_OPTIONS(claret_draw_options, .shape = CLARET_SHAPE(5, 2))));
    check(claret_table_create(&table, q, CLARET_COLUMNS({"x", CLARET_F32, host.data()}), 6, NULL));
    check(claret_eval_integer(&count, q, "sum(noise < 0) + rng.integers(7, 8) + x.size",
                              CLARET_ARGS(CLARET_ARG("noise", noise), CLARET_ARG("rng", rng),
                                          CLARET_ARG("x", claret_table_find(table, "x")))));
    std::printf("%g %zu %d %d\n", total, claret_array_ndim(sums), static_cast<int>(count),
                are_apart(CLARET_OPTIONS(claret_sort_options, .key_bits = 1, .descending = true),
                          CLARET_OPTIONS(claret_sort_options, .key_bits = 2)));
}
"""


@pytest.mark.parametrize("standard", ["c++11", pytest.param("c++20", marks=pytest.mark.full)])
def test_lists_values_and_options_work_as_in_c(standard, tmp_path):
    (tmp_path / "main.cc").write_text(PROGRAM)
    compiler = [*shlex.split(os.environ.get("CXX", "g++")), f"-std={standard}", "-O2"]
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    library = [f"-I{ROOT}/include", f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lclaret"]
    subprocess.run([*compiler, *warnings, "main.cc", *library], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=False)
    assert done.stdout == "21 2 23 1\n"
