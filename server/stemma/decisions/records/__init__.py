"""Decision records: finding, reading and writing them."""
