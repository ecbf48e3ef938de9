"""The methods of `Memory`, one area to a file. They hold no algorithm."""
