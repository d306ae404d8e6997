"""A result goes in, a Plotly figure comes out."""
