"""The front end: a file is simplified to a few constructs, and these are given types."""
