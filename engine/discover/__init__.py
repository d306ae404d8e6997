"""Finding new groups: the subtype network, biclusters, consensus clusters and risk scores."""
