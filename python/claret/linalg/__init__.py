"""Linear algebra, as numpy.linalg's. Matrices are the last two axes, and may come in stacks."""

from numpy.linalg import LinAlgError as LinAlgError
