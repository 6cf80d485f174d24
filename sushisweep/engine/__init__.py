"""The compiled rules, search and match loop, on 64 games at once. It reads no user's file."""
