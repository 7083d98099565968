# A board on which X wins with best play, so that no agent can be unbeatable as O:
#   ./run --configfile examples/3x4.yaml
board: {rows: 3, columns: 4, line: 3}
learner: bounds
episodes: 20_000
checkpoints: [0, 100, 300, 1_000, 3_000, 10_000]
output: results/3x4
