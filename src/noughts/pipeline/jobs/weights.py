"""The checkpoints that a large board's page can play, as files beside it."""

from pathlib import Path
from typing import Any

from noughts.agents.corrections import Corrected
from noughts.agents.strategy import Effort
from noughts.core.oracle import game_value, oracle_of
from noughts.judging.judge import judge_counted
from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import Method
from noughts.reporting.csv_files import read_table
from noughts.reporting.findings import games_played
from noughts.reporting.site.weights import weights_script
from noughts.support.files import write_json, write_text


def site_weights(
    learner: Method,
    effort: Effort,
    saved: list[Path],
    checkpoints: Path,
    scripts: list[Path],
    playable: Path,
) -> None:
    """`scripts` are for an early, a middle and the last one. `playable` tells the page of them."""
    table, files = read_table(checkpoints), {int(path.stem): path for path in saved}
    played = games_played(table).drop_duplicates()
    trained = (played[played > 0] if played.any() else played).index.tolist()
    early, middle, last = trained[0], trained[(len(trained) - 1) // 2], trained[-1]
    chosen = dict(zip((early, middle, last), scripts, strict=True))
    for script in set(scripts) - set(chosen.values()):
        write_text(script, "// This run has too few checkpoints to need this file.\n")

    found: dict[str, Any] = {"networks": {}, "corrected": None}
    for episodes, script in chosen.items():
        run, corrections = load_checkpoint(files[episodes], learner=learner), {}
        if episodes == last and table["corrections"].iloc[-1] > 0:
            agent = Corrected(run.agent(f"checkpoint:{episodes}+corrections"), effort)
            value, walks = game_value(oracle_of(run.board)), dict(agent.own_corrections or {})
            found["corrected"] = judge_counted(agent, effort, value, walks).to_dict()
            corrections = agent.corrections
        text, digest = weights_script(run, corrections)
        write_text(script, text)
        found["networks"][episodes] = {"file": script.name, "digest": digest}
    write_json(playable, found)
