"""Reading the reports of mutation tools into one result, and running the Python ones."""
