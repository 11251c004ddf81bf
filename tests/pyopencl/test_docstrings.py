"""Every function, class, method and property in the layer's recorded interface is described."""

import inspect
import pydoc
import re

from layer import cl
from tool import ROOT


def test_each_name_is_described_in_a_sentence():
    record = (ROOT / "interfaces/pyopencl.txt").read_text()
    names = re.findall(r"^([\w.]+\.[A-Za-z]\w*): (?!= )", record, re.MULTILINE)
    summaries = {}
    for name in names:
        thing = pydoc.locate(name)
        is_the_layers = str(getattr(thing, "__module__", "")).startswith(cl.__name__)
        if isinstance(thing, property) or (callable(thing) and is_the_layers):
            summaries[name] = inspect.cleandoc(thing.__doc__ or "").partition("\n\n")[0]
    assert len(summaries) > 800
    assert [name for name, s in summaries.items() if len(s.split()) < 4 or s[-1] != "."] == []
