"""Store the published systems' calls on the example, as this package computes them.

python -m tools.label_example
"""

import pandas as pd

import engine
from engine.discover.network_systems import STORED, STORED_FILE

if __name__ == "__main__":
    pd.DataFrame({key: engine.classify(engine.example_cohort(), key).labels for key in STORED}).to_parquet(STORED_FILE)
