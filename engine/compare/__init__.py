"""Comparisons of groups: survival, expression, gene sets, associations, embeddings, agreement."""
