"""Articles in files: reading them (`reading`), importing them (`loading`) and writing them (`exporting`)."""
