"""Running and checking project code: sandbox, test runner, fuzzing and provers."""
