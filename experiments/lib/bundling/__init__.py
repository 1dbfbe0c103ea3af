"""The bundled model's training data, and the tests of what it copies."""
