"""SciPy's filters, special functions and sparse arrays, on the device."""
