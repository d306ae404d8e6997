"""Tables to a cohort: gene ids, scale, sample matching, endpoints, batches and quality."""
