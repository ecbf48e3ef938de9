"""One importer to a file, and export."""
