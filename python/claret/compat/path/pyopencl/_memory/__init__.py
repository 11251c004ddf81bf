"""Buffers, images, shared virtual memory, and the copies and maps between them."""
