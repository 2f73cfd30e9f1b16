"""The code under repair, as the edit families see it."""
