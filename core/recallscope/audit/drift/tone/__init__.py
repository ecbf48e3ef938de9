"""How replies and summaries sound, read from the vectors of single sentences."""
