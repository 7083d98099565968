# Train a network on 4×4 with four in a row, repairing it until it is proved unbeatable:
#   ./run training --configfile examples/4x4-network.yaml
board: {rows: 4, columns: 4, line: 4}
learner: repaired
learners:
  repaired:
    method: alphazero
    starts: mistakes
    starts_every: 200    # a proof asks about some 200,000 positions here
    update_every: 100
    update_steps: 100
    width: 96
    replay_size: 100_000
episodes: 10_000
checkpoints: [10_000]
opponents: [random]
output: results/4x4-network
