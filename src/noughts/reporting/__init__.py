"""Tables, statistics, figures and pages. This layer reads results and plays no games."""
