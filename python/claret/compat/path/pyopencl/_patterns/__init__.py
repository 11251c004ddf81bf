"""What turns PyOpenCL's kernel generators (elementwise, reduction, scan) into Claret's patterns."""
