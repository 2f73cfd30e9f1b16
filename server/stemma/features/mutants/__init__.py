"""Mutation testing: a tool's totals, the mutants that survived, and tests that kill them."""
