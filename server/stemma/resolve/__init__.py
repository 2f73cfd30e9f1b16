"""The merge pipeline: structure, then interference, synthesis and validation."""
