"""Questions about decisions, and the words in which their answers are told."""
