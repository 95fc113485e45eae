"""The families and modules that go with a trait, and the systems into which they are gathered."""
