"""A warm pytest process, which forks for each trial."""
