"""What runs in the project's interpreter: Python 3.9+, standard library only, relative imports."""
