"""Is this function as it was at a revision, and do its assertions hold?"""
