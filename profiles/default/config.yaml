cores: all
scheduler: greedy
# Cache keys and seals decide what is out of date or incomplete, and the pipeline holds a lock
# that dies with its process. Snakemake's own records would only add false alarms.
rerun-triggers: mtime
ignore-incomplete: true
drop-metadata: true
nolock: true
