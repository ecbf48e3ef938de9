"""Importing chat histories from other apps, and exporting a store."""
