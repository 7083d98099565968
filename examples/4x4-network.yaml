# Train a network on 4×4 with four in a row, and repair it until it is proved unbeatable:
#   ./run training --configfile examples/4x4-network.yaml
board: {rows: 4, columns: 4, line: 4}
learner: repaired
learners:
  repaired:
    method: alphazero
    starts: mistakes
    starts_every: 500     # a proof asks about some 200,000 positions here
    until_proved: true
    width: 96
    learning_rate: 0.003
    update_every: 100
    update_steps: 100
    replay_size: 100_000
episodes: 50_000          # at most
checkpoints: [50_000]
opponents: [random]
output: results/4x4-network
