- id: stemma-check
  name: stemma check
  description: Finds the records, docstrings and comments that a change leaves behind.
  entry: stemma check
  args: [--since, HEAD]
  language: python
  # A rename in one file makes a text in another one stale.
  pass_filenames: false
  always_run: true
