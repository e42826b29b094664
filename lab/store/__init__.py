"""The database: models, transactions, blobs and per-case results. It is the source of truth."""
