"""Windows, summarisers, pruning and forgetting."""
