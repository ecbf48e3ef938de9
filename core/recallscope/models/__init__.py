"""Chat models, the embedder and token counts."""
