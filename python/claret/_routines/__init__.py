"""NumPy's routines that are a few other calls, with a module for each family."""
