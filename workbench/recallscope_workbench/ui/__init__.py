"""What all pages share, so that they look and behave as one product."""
