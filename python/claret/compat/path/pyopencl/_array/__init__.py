"""pyopencl.array.Array, as a subclass of claret.Array."""
