"""Fill numba's cache on disk, so that the first UMAP, clusters and biclusters do not wait for it."""

import os

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)

    import numpy as np

    from .compare.embedding import umap_layout
    from .discover.blocks import find_blocks
    from .discover.kmeans import inner_products, kmeans

    random = np.random.default_rng(0)
    find_blocks(random.random((60, 40)) < 0.3)
    kmeans(inner_products(random.random((5, 20))), 2, random)
    umap_layout(random.random((60, 30)))
