"""`sojourn studio`."""

from __future__ import annotations

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from sojourn.cli import live_options, options, snapshot_options
from sojourn.errors import ModelError
from sojourn.files.errors import FileError

# A browser keeps unsaved work by port, so the same one is used whenever it is free.
USUAL_PORT = 8642


def studio(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="A model file, which may be new, or an example's name.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Listen on this port; 0 takes any free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    until: options.Until = None,
    warmup: options.Warmup = None,
    start: options.Start = None,
    from_: options.From = None,
    cases: options.Cases = None,
    seed: options.Seed = 1,
    settings: options.Settings = None,
    allow: options.Allow = None,
    dialect: options.Dialect = None,
    as_gpss_world: options.AsGpssWorld = False,
    live: live_options.IsLive = False,
    speed: live_options.Speed = None,
    record: live_options.Record = None,
    no_record: live_options.NoRecord = False,
    save: snapshot_options.Save = None,
    save_every: snapshot_options.SaveEvery = None,
    resume: snapshot_options.Resume = None,
    move: snapshot_options.Move = None,
    downtime: snapshot_options.Downtime = None,
) -> None:
    """Write a model, play it and watch it, in the browser."""
    from sojourn.studio.workspace import Workspace

    workspace, file, example = Workspace(Path.cwd()), "", ""
    if model is not None and options.model_file(model) != Path(model):
        example = options.model_file(model).stem
    elif model is not None:
        path = Path(model).resolve()
        if not path.is_relative_to(workspace.folder):
            workspace = Workspace(path.parent)
        file = path.relative_to(workspace.folder).as_posix()
        try:
            workspace.read(file)
        except FileError as error:
            raise ModelError.saying(str(error), "give a model file, or a name from `sojourn examples`") from None
    run_settings: dict[str, Any] = {
        "until": until,
        "warmup": warmup,
        "start": start,
        "params": options.parse_settings(settings, from_, cases),
    }
    token = secrets.token_urlsafe(24)
    pacing = live_options.LiveOptions(live, speed, record, no_record)
    snapshots = snapshot_options.SnapshotOptions(resume, move, save, save_every, downtime)
    snapshot = None
    if model is not None and resume is not None and save is None and not pacing.is_wanted:
        snapshots.for_a_run(options.open_model(model, allow, dialect, as_gpss_world), pacing, forecast=False)
        assert snapshots.resumed is not None
        snapshots.resumed.start(seed=seed, **run_settings).close()
        snapshots.announce()
        snapshot, snapshots = (snapshots.resumed.data, resume, snapshots.moves), snapshot_options.SnapshotOptions()
    with (
        _listener(port) as listener,
        suppress(KeyboardInterrupt),
        pacing.in_studio(model, allow, snapshots, seed=seed, **run_settings) as new_api,
    ):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/#token={token}"
        print(f"Sojourn studio: {address}\nIt works in {workspace.folder}. Press Ctrl-C to stop.", flush=True)
        # The browser starts while the server is imported, and its request waits at the socket.
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        from sojourn.studio.page_api import PageApi
        from sojourn.studio.page_state import Launch, Snapshot
        from sojourn.studio.server import serve

        launch = Launch(workspace, file, example, seed, run_settings, allow or (), dialect, as_gpss_world)
        serve(launch._replace(snapshot=snapshot and Snapshot(*snapshot)), listener, token, new_api or PageApi)


def _listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listener(0)
        raise ModelError.saying(f"cannot listen on port {port}: {error.strerror}", "choose another --port") from None
