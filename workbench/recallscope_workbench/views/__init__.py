"""One script for each page; `ui.links.PAGES` lists them."""
