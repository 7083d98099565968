"""What the Snakemake rules stand on: settings, keyed folders, the jobs and publishing."""
