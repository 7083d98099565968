# Train an agent for Connect Four, and repair it until it is proved to win against every defence.
# A control plays as many games with no repair. It takes about 20 minutes on two cores:
#   ./run --configfile examples/connect4.yaml
board: connect4
seed: 1                   # the study's first, so that the two share their runs
learner: repaired
learners:
  repaired: {method: n-tuple, lookahead: 2, starts: mistakes, until_proved: true}
  control: {method: n-tuple, lookahead: 2}
episodes: 8e6             # at most
checkpoints: [1e4, 1e5, 4e5, 8e5, 1.6e6, 2.4e6, 3.2e6, 4e6, 4.8e6, 5.6e6, 6.4e6]
study: {learners: [repaired, control], seeds: 1, episodes: 8e6}
output: results/connect4
