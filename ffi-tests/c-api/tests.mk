TESTS += c-api/plain
