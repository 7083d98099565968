# The experiment of connect4.yaml on 5×5, where best play is a draw. It takes a few minutes:
#   ./run --configfile examples/5x5.yaml
board: 5x5x4+gravity
seed: 1
learner: refuted
learners:
  refuted: {method: n-tuple, freeze_after: 5e4, starts: refuted, until_proved: true}
  control: {method: n-tuple, freeze_after: 5e4}
episodes: 4e5
checkpoints: [1e3, 1e4, 5e4, 1e5, 2e5]
study: {learners: [refuted, control], seeds: 1, episodes: 4e5}
output: results/5x5
