"""Write out the game and the agents as data, so that the page needs no rules of its own."""

from pathlib import Path

from noughts.judging.odds import odds_by_seat
from noughts.judging.records import proof_record
from noughts.learning.checkpoint import load_checkpoint
from noughts.pipeline.stages.arguments import MappedGraph, write_json
from noughts.players.catalog import HUNTER, PLAYERS, player
from noughts.reporting.site.encoding import encode_agent, encode_game

FIXED_PLAYERS = (*PLAYERS, f"{HUNTER}random")


def pack_checkpoints(graph: MappedGraph, checkpoints: list[Path], moves: Path) -> None:
    runs = (load_checkpoint(path, graph) for path in checkpoints)
    write_json(moves, {run.episodes: encode_agent(run.agent("checkpoint")) for run in runs})


def pack_game(graph: MappedGraph, opponents: list[str], game: Path, players: Path) -> None:
    policies = {name: player(name, graph).policy for name in opponents}
    records = []
    for agent in (player(name, graph) for name in FIXED_PLAYERS):
        odds = [
            {"opponent": name, **odds_by_seat(graph, agent.policy, policy)["both"]._asdict()}
            for name, policy in policies.items()
        ]
        moves = encode_agent(agent)
        records.append({"id": agent.name, "moves": moves, "odds": odds, **proof_record(agent)})
    write_json(game, encode_game(graph))
    write_json(players, records)
