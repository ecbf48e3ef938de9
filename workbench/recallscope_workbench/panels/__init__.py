"""The sections that pages are made of, named after their page."""
