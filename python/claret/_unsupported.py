"""The names of NumPy and SciPy that Claret lacks, by the reason.

docs/reference/numpy-names.md is written from this.
"""

UNSUPPORTED = {
    "a device holds no strings": ["char", "strings"],
    "a device holds no dates": [
        "busday_count",
        "busday_offset",
        "busdaycalendar",
        "datetime_as_string",
        "is_busday",
        "isnat",
    ],
    "a device holds no Python objects": ["frompyfunc"],
    "a device holds no long doubles": ["complex256", "float128"],
    "there is no matrix class; use arrays and @": ["asmatrix", "bmat", "matrix"],
    "there are no record arrays; use a structured dtype": ["rec", "recarray", "record"],
    "it needs the host's memory; use it on x.get()": [
        "ndarray.ctypes",
        "ndarray.data",
        "nditer",
        "nested_iters",
    ],
    "it would not know Claret's matrices; use issparse": [
        *(
            f"scipy.sparse.isspmatrix_{kind}"
            for kind in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
        ),
        "scipy.sparse.isspmatrix",
        "scipy.sparse.sparray",
        "scipy.sparse.spmatrix",
    ],
    "it concerns NumPy's own build": ["core", "f2py", "show_config", "show_runtime", "test"],
}


def reason_for(name: str) -> str | None:
    return next((reason for reason, names in UNSUPPORTED.items() if name in names), None)
