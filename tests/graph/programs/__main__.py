"""The command line of the search."""

import sys

from .search import main

sys.exit(main())
