"""The views of the larger pages."""
