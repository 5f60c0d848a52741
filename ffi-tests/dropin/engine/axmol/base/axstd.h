// The drop-in includes this only because engine files count on it.
