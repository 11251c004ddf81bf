"""Macros that let one kernel's text serve OpenCL and CUDA. Render it with Mako."""

_QUALIFIERS = """
#define KERNEL __kernel
#define WITHIN_KERNEL
#define GLOBAL_MEM __global
#define LOCAL_MEM __local
#define LOCAL_MEM_ARG __local
#define REQD_WG_SIZE(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE);
"""
_INDICES = {
    "LID": "get_local_id",
    "GID": "get_group_id",
    "LDIM": "get_local_size",
    "GDIM": "get_num_groups",
}
_DOUBLES = """
% if double_support:
#if __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
% endif
"""

CLUDA_PREAMBLE = (
    _QUALIFIERS
    + "".join(
        f"#define {name}_{axis} ((ptrdiff_t) {function}({axis}))\n"
        for name, function in _INDICES.items()
        for axis in range(3)
    )
    + _DOUBLES
)
