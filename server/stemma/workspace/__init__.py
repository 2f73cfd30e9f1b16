"""The one mutable thing: buffers, watcher and workers. Hands out snapshots."""
