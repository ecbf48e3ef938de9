"""From bytes to records: archives, encodings, JSON and tables."""
