"""Translates the snippets of a GenericScanKernel to those of Claret's scan pattern."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from .snippets import Snippets, as_expression, c_name, mentions
from .structs import match_dtype_to_c_struct

if TYPE_CHECKING:
    from ..scan import GenericScanKernelBase

_ACROSS = "across_seg_boundary"
_RESTARTS = re.compile(rf"[\s(]*{_ACROSS}[\s)]*\?[\s(]*b[\s)]*:[^?]*")


def _fetches(scan: "GenericScanKernelBase") -> str:
    dtypes = {item.name: item.dtype for item in scan.parsed_args}
    lines = []
    for name, array, offset in scan.input_fetch_exprs:
        if offset not in (0, -1) or array not in dtypes:
            raise ValueError(f"{name} must be fetched from an argument, at the offset 0 or -1")
        lines.append(
            f"{c_name(dtypes[array])} {name} = {array}[{'i - (i > 0)' if offset else 'i'}];"
        )
    return "\n".join(lines)


def _plain_spec(scan: "GenericScanKernelBase") -> dict[str, Any]:
    before, value = _fetches(scan), as_expression(scan.input_expr)
    segment = scan.is_segment_start_expr
    if mentions(segment, "a") and all(item.name != "a" for item in scan.parsed_args):
        before, value = f"{before}\n{c_name(scan.dtype)} a = {value};", "a"
    return {
        "dtype": scan.dtype,
        "preamble": scan.preamble,
        "before": before or None,
        "input": value,
        "segment": segment and as_expression(segment),
        "combine": re.sub(rf"\b{_ACROSS}\b", "false", as_expression(scan.scan_expr)),
        "neutral": str(scan.neutral),
        "output": scan.output_statement,
    }


# Each total carries flags: 1, it has a value; 2, it spans the start of a segment; 4, its last
# element is such a start. That serves a scan with no neutral, or with its own rule at a boundary.
_FLAGGED = """
typedef struct {{ {T} value; int flags; }} pyopencl_flagged;
pyopencl_flagged pyopencl_flag({T} value, bool starts)
{{
    pyopencl_flagged made = {{value, starts ? 7 : 1}};
    return made;
}}
pyopencl_flagged pyopencl_no_value(void)
{{
    pyopencl_flagged made = {{0}};
    return made;
}}
pyopencl_flagged pyopencl_join(pyopencl_flagged pyopencl_a, pyopencl_flagged pyopencl_b)
{{
    if (!pyopencl_a.flags) return pyopencl_b;
    if (!pyopencl_b.flags) return pyopencl_a;
    {T} a = pyopencl_a.value, b = pyopencl_b.value;
    bool across_seg_boundary = pyopencl_b.flags & 2;
    pyopencl_b.value = {combine};
    pyopencl_b.flags |= pyopencl_a.flags & 2;
    return pyopencl_b;
}}
"""


def _flagged_spec(scan: "GenericScanKernelBase") -> dict[str, Any]:
    spec, kind = _plain_spec(scan), c_name(scan.dtype)
    combine = as_expression(scan.scan_expr)
    if not mentions(combine, _ACROSS):
        combine = f"{_ACROSS} ? b : ({combine})"
    dtype, _ = match_dtype_to_c_struct(
        scan.devices[0], "", np.dtype([("value", scan.dtype), ("flags", np.int32)])
    )
    values = {"item": "item.value", "last_item": "last_item.value"}
    values["prev_item"] = (
        "prev_item.flags && !(item.flags & 4) ? prev_item.value : pyopencl_neutral"
    )
    used = [name for name in values if mentions(scan.output_statement, name)]
    neutral = f"{kind} pyopencl_neutral = {scan.neutral};" * ("prev_item" in used)
    taken = "".join(f"{kind} pyopencl_{name} = {values[name]};" for name in used)
    output = re.sub(r"(?<![.\w])((?:prev_|last_)?item)\b", r"pyopencl_\1", scan.output_statement)
    return spec | {
        "dtype": dtype,
        "types": {"pyopencl_flagged": dtype}
        | ({kind: scan.dtype} if scan.dtype.kind == "c" else {}),
        "preamble": scan.preamble + _FLAGGED.format(T=kind, combine=combine),
        "input": f"pyopencl_flag({spec['input']}, {spec['segment'] or 'false'})",
        "segment": None,
        "combine": "pyopencl_join(a, b)",
        "neutral": "pyopencl_no_value()",
        "output": f"{neutral}{taken}\n{output}",
    }


def scan_snippets(scan: "GenericScanKernelBase") -> Snippets:
    if scan.neutral is None and mentions(scan.output_statement, "prev_item"):
        raise ValueError("a scan that uses prev_item needs a neutral")
    own_rule = (
        scan.is_segment_start_expr
        and mentions(scan.scan_expr, _ACROSS)
        and not _RESTARTS.fullmatch(scan.scan_expr)
    )
    spec = _flagged_spec(scan) if own_rule or scan.neutral is None else _plain_spec(scan)
    # Snippets may use these names for the types, unless a template has defined them.
    text = " ".join(value for value in spec.values() if isinstance(value, str))
    for name, dtype in (("index_type", scan.index_dtype), ("scan_type", scan.dtype)):
        if mentions(text, name) and not re.search(rf"define\s+{name}\b|\b{name}\s*;", text):
            spec["preamble"] = f"#define {name} {c_name(dtype)}\n{spec['preamble']}"
    return Snippets(
        "scan",
        scan.parsed_args,
        scan.name_prefix,
        scan.options,
        index_dtype=scan.index_dtype,
        **spec,
    )
