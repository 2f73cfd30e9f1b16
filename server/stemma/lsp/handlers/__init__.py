"""One module for each topic. Its `register(server)` adds the topic's handlers."""
