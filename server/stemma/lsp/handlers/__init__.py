"""One module for each thing that an editor asks. The server calls the `register` of each."""
