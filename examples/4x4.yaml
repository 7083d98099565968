# Learn 4×4 with four in a row from play alone, and prove the agent unbeatable:
#   ./run --configfile examples/4x4.yaml
board: {rows: 4, columns: 4, line: 4}
learner: bounds
episodes: 1_000_000
checkpoints: [0, 100, 1_000, 3_000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000]
output: results/4x4
