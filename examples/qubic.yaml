# Train an agent for Qubic, four in a line on 4×4×4, and prove with no solver that X wins. The
# checkpoint at 0 games is the control: the same search and lookahead, with nothing learned.
#   ./run --configfile examples/qubic.yaml
#   ./run noughts verify checkpoint:100000+corrections --seat X --certificate qubic.txt.gz
board: qubic
seed: 1
learner: forcing
learners:
  forcing: {method: n-tuple, lookahead: forcing, table_bits: 18}
episodes: 1e5
checkpoints: [0, 1e4, 1e5]
opponents: [random, heuristic]
limits: {compiled_questions: 3e6}
output: results/qubic
