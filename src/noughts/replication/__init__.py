"""All that exists only for the five write-ups: their figures, their claims and R's generator."""
