"""Random whole programs, which must give the same bits wherever the graph is cut.

    export PYTHONPATH=build/dev/python:tests/graph
    python -m programs --seconds 600 --first-seed 1000 --jobs 2
    python -m programs --loops --once --seconds 600
    python -m programs --show 17
    python -m programs --check shrunken.py

`writer` and `loops` write programs, `runs` checks one, and `search` tries many.
"""
