"""Platforms, devices, contexts, queues and events."""
