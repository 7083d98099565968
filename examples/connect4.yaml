# Train an agent for Connect Four with no solver, until it is proved to win against every defence.
# benchmarks/tune_connect4.py chose the settings. On two cores this takes about eight minutes:
#   ./run training --configfile examples/connect4.yaml
# Without `training` it also runs the study, three learners on five seeds, in an hour and a half.
board: connect4
seed: 1                   # the study's first, so that the two share their runs
learner: refuted
learners:                 # they differ only in where their games start
  refuted: {method: n-tuple, habit: 0.2, freeze_after: 1.2e6, starts: refuted, starts_after: 8e5, until_proved: true}
  solver:  {method: n-tuple, habit: 0.2, freeze_after: 1.2e6, starts: mistakes, starts_after: 8e5, until_proved: true}
  control: {method: n-tuple, habit: 0.2, freeze_after: 1.2e6}
episodes: 6.4e6           # at most
checkpoints: [1.2e6]      # the freeze, and from there each doubling
study: {learners: [refuted, solver, control], seeds: 5, episodes: 6.4e6}
output: results/connect4
