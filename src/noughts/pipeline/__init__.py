"""What the Snakemake rules stand on: settings, the cache and the jobs."""
