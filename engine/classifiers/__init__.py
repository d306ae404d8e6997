"""The method table, a module a method, and training."""
