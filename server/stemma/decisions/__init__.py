"""Why code is as it is: lineage, records, links, confidence and staleness."""
