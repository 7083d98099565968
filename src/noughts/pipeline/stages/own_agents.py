"""Read, prove and evaluate one of a user's files."""

from pathlib import Path

from noughts.game.board import Board
from noughts.judging.records import proof_record
from noughts.pipeline.stages.arguments import write_json
from noughts.pipeline.stages.judging import odds_rows
from noughts.reading.names import load_agent, source_file
from noughts.reading.options import Reading, flags_as_settings
from noughts.support.errors import InputError
from noughts.support.files import write_arrays


def read_agent(
    board: Board, spec: str, reading: Reading, opponents: list[str], policy: Path, record: Path
) -> None:
    try:
        agent = load_agent(spec, board, reading)
    except InputError as error:
        raise InputError(flags_as_settings(str(error))) from None
    print(*agent.notes, sep="\n")
    rows = odds_rows(agent.graph, agent.policy, opponents)
    odds = [row for row in rows if row["seat"] in agent.seats or len(agent.seats) == 2]
    about = {"seats": " ".join(agent.seats), "read_as": " ".join(agent.notes)}
    write_arrays(policy, {"policy": agent.policy, "known": agent.known})
    write_json(
        record,
        {"snapshot": source_file(spec).name, "proof": proof_record(agent) | about, "odds": odds},
    )
