"""TAG's player files, read as agents and written from them."""
