"""What a change touches: the code that reaches it, the tests to run, the decisions at stake."""
