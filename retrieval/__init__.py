import os

# Read once, when numpy is imported. Its threads would spin after each small product, on the cores that requests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
