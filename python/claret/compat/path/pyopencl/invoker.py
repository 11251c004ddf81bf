"""What code generators need to write calls of Kernel._set_arg_multi and its kin."""

# The struct module's codes that Kernel._set_arg_buf_pack_multi takes.
BUF_PACK_TYPECHARS = list("cbBhHiIlLfd")
