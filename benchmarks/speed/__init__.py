"""Times the product beside its peers, at several sizes. `benchmarks.run` drives it."""
