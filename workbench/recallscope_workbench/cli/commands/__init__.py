"""One file for each command; it defines `command`. Import heavy things inside the function."""
