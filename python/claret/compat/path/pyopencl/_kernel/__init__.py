"""Programs, their kernels, and the descriptions of kernels' parameters."""
