"""Tables, plots and pages, and the folder that they go to."""
