"""`python -m claret.demo` runs one NumPy program on NumPy and on Claret, and compares them."""
