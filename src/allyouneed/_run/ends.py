"""What happens before a run's first step, and after its last."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .._data.packing import DATA, Data
from .._support.folder import FILES, blaming, contents
from .._support.messages import say
from .._support.saving import check_rebuildable, write_together
from ..architectures import build_model
from ..device import keep_freed_memory
from ..translator import Translator
from .checkpoint import restore_tensors, save_checkpoint
from .guard import CHECKPOINT, resumable
from .log import Log
from .plan import Plan
from .run import Run
from .step import Learner, seed_from
from .team import Team
from .validation import is_the_start


def set_up(out: Path, plan: Plan, team: Team) -> Learner:
    """Build the model: new, from a trained one, or as a checkpoint left it."""
    run, data = plan.run, plan.data
    keep_freed_memory()
    seed_from(run.seed)
    # The recipe's size is a limit, which a small corpus may not reach.
    config = replace(run.recipe.model, vocab_size=len(data.tokenizer.target))
    model = build_model(config)
    if plan.weights:
        model.load_state_dict(plan.weights)
    learner = Learner(model, run.recipe, team)
    if plan.saved is not None:
        with blaming(out / CHECKPOINT):
            restore_tensors(plan.saved, learner)
    team.ask_leader(check_rebuildable, model)
    if run.step:
        say(f"Resuming after step {run.step:,}.")
    say(
        f"Training {sum(p.numel() for p in model.parameters()):,} parameters "
        f"for {run.length.amount:,.10g} {run.length.unit} on {team.device}, "
        f"with {config.vocab_size:,} tokens and dropout {config.dropout}."
    )
    return learner


def begin(out: Path, plan: Plan, learner: Learner, log: Log) -> None:
    """Write a run's first files."""
    run, data = plan.run, plan.data
    save_checkpoint(out, run, learner, data.tokenizer)
    with resumable(out):
        if plan.files:  # the starting model, kept unless training beats it
            write_together(out, plan.files)
        log.rewind(run.step)
        if not (out / DATA).exists():
            data.save(out / DATA)


def end(out: Path, run: Run, learner: Learner, data: Data) -> None:
    if run.done < 1:
        save_checkpoint(out, run, learner, data.tokenizer)
        say(f"Stopped after step {run.step:,}. To go on, add --resume.")
        return
    (out / DATA).unlink(missing_ok=True)
    kept, score = Translator.load(out, "cpu"), f"chrF {run.best_chrf:.1f}"
    if is_the_start(kept, run):
        say(
            f"No step beat the starting model's validation {score}, so {out} "
            "holds that model, unchanged."
        )
        return
    which = "the best model"
    if step := (kept.info.training or {}).get("step"):
        which = f"the model of step {step:,}"
    if learner.average.count > 1 and step == run.step:
        which = f"the mean of the last {learner.average.count} checkpoints"
    say(f"{out} holds {which}, with validation {score}.")


def kept_model(out: Path, team: Team) -> Translator:
    if team.size == 1:
        return Translator.load(out, team.device)
    # Send the files: other ranks may lack the folder, and pickling may fail.
    files = team.ask_leader(lambda: {n: contents(out / n) for n in FILES})
    with TemporaryDirectory() as copy:
        for name, data in files.items():
            Path(copy, name).write_bytes(data)
        return Translator.load(copy, team.device)
