"""Tables, figures and pages. They are made from stored results, and no game is played here."""
