"""Memory for other chat clients: OpenAI's and Ollama's chat protocols over the same turn."""
