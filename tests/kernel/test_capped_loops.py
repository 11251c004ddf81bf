"""A user's long loop gives the right answer or, where the driver caps loops, an error."""

import claret
import numpy as np
import pytest

SPIN = """
typedef struct { uint steps[4]; } Steps;
kernel void spin(global uint *out, int turns, Steps given)
{
    if (get_global_id(0) == 0) return;
    uint sum = 1;
    for (int i = 0; i < turns; i++) sum = sum * 3 + given.steps[get_global_id(0) % 4];
    out[get_global_id(0)] = sum;
}
"""
STEPS = np.array([(np.arange(4),)], [("steps", "u4", 4)])[0]
caps_loops = "llvmpipe" in claret.get_queue().device.name


def expected(turns):
    power = pow(3, turns, 2**33)
    return [0] + [(power + (power - 1) // 2 * step) % 2**32 for step in (1, 2, 3)]


def built(how):
    if how == "linked":
        return claret.Program.link([claret.Program(SPIN, compile_only=True)])
    program = claret.Program(SPIN)
    return claret.Program.from_binary(program.binary()) if how == "binary" else program


@pytest.mark.full(but="source")
@pytest.mark.parametrize("how", ["source", "linked", "binary"])
def test_a_long_loop_is_never_cut_short_in_silence(how):
    spin = built(how).spin
    for turns in 65_000, 66_000, 10:
        out = claret.zeros(4, "u4")
        spin(out, turns, STEPS)
        if caps_loops and turns > 65_535:
            with pytest.raises(ValueError, match=r"kernel spin are wrong.*llvmpipe.*65535 turns"):
                (out + 1).get()
        else:
            assert out.get().tolist() == expected(turns)
