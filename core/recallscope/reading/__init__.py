"""What a message means, judged by small classifiers that are fitted to example sentences."""
