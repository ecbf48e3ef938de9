"""The only code that knows LanceDB: one append-only log, folded into memory as snapshots."""
