"""Tables, figures and the page, drawn from a run's stored results."""
