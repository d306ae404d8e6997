"""Bytes to tables, a module a format."""
