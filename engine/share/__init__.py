"""Reports, exports and project files."""
