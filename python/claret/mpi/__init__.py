"""Arrays and particle tables over the ranks of an mpi4py communicator.

Calls are collective unless they say otherwise. When one fails on any rank, it raises on all.
"""

from claret._exports import export as _export
from claret.mpi._groups import Group as Group
from claret.mpi._groups import Halo as Halo
from claret.mpi._groups import Slabs as Slabs

_export(globals())
