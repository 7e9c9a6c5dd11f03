"""The Gradio page of `tropes serve`."""

import json
import re
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tropes_apps.analysis.settings import Settings
from tropes_apps.web.demo_answers import Answers, page_asset, render_notices

TITLE = "Metaphors and puns"
MAX_UPLOAD = "20mb"
EXAMPLES = (
    "The minister attacked the report and buried its findings under a mountain of excuses.",
    "The dog attacked the postman and buried a bone under the hedge.",
    "The astronaut broke up with her because he needed space.",
    "The baker worked all night because he kneaded the money.",
)


def start_page(settings: Settings, *, host: str | None = "127.0.0.1", port: int | None = None) -> gr.Blocks:
    """Load the models and serve the page from a thread. It loads nothing from any other host."""
    page = build_page(Answers(settings))
    page.launch(
        server_name=host,
        server_port=port,
        share=False,
        prevent_thread_lock=True,
        quiet=True,
        ssr_mode=False,
        enable_monitoring=False,
        run_history=False,
        footer_links=[],
        max_file_size=MAX_UPLOAD,
        app_kwargs={"middleware": [Middleware(_without_files)]},
        # Gradio's own themes may take their fonts from Google.
        theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        head=f"<style>{page_asset('serve.css')}</style><script>{page_asset('serve.js')}</script>",
    )
    return page


def build_page(answers: Answers) -> gr.Blocks:
    """Lay out the page. Its sliders start at the models' saved thresholds."""

    def report(
        upload: str,
        column: str | None,
        threshold: float | None,
        pun_threshold: float | None,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 - Gradio looks for this default.
    ) -> str:
        try:
            return answers.to_file(Path(upload), column or "", threshold, pun_threshold, progress)
        finally:
            Path(upload).unlink(missing_ok=True)

    # `delete_cache` is for uploads whose visitor left before their turn.
    with gr.Blocks(title=TITLE, analytics_enabled=False, delete_cache=(3600, 3600)) as page:
        gr.HTML(f"<h1>{TITLE}</h1><p>Finds them in {answers.language_names} text, and says what each pun means.</p>")
        with gr.Row():
            with gr.Column(elem_id="controls"):
                text = gr.Textbox(label="Text", lines=6, max_lines=14, placeholder=EXAMPLES[0])
                sliders = [
                    _slider(label, shown)
                    for label, shown in zip(
                        ("Metaphor threshold", "Pun threshold"), answers.shown_thresholds, strict=True
                    )
                ]
                button = gr.Button("Analyse", variant="primary", elem_id="analyse")
                with gr.Group():
                    upload = gr.UploadButton("Get the report of a file…", elem_id="upload")
                    column = gr.Textbox(label="Column", info="For a table: the one with the texts.", placeholder="text")
                offer = gr.HTML(
                    render_notices("It may be text, Word, PDF, a web page or a table."), min_height=64, elem_id="report"
                )
                for example in EXAMPLES:
                    # In the browser alone: a trip to the server for each could lose a quick second click.
                    pick = gr.Button(example, size="sm", elem_classes="example").click
                    pick(None, outputs=text, js=f"() => {json.dumps(example)}").then(None, js="() => demo.analyse()")
            with gr.Column():
                result = gr.HTML(answers.to_text("", None, None), elem_id="result")
        inputs = [text, *sliders]
        # One listener for every trigger, so that the last request is the last answered. And one run at a time: the
        # models are shared, and each run takes every core.
        gr.on(
            [button.click, text.submit, *(slider.change for slider in sliders)],
            answers.to_text,
            inputs,
            result,
            trigger_mode="always_last",
            concurrency_id="models",
            api_name="analyze",
        )
        upload.upload(
            report,
            [upload, column, *sliders],
            offer,
            trigger_mode="multiple",
            concurrency_id="models",
            api_name="report",
        )
        changes = [text.change, *(slider.change for slider in sliders)]
        gr.on(changes, None, inputs, js="(...values) => demo.remember(values)")
        page.load(None, inputs, inputs, js="(...values) => demo.recall(values)").then(
            None, text, js="(text) => { if (text) demo.analyse(); }"
        )
    return page


def _slider(label: str, value: float) -> gr.Slider:
    slider = gr.Slider(0, 1, value, step=0.001, label=label, info="Lower finds more.")
    # Gradio's own check fails on an emptied box. `Answers` checks instead.
    vars(slider)["preprocess"] = lambda payload: payload
    return slider


def _without_files(app: ASGIApp) -> ASGIApp:
    """Close Gradio's routes for files, by which anyone who had an upload's address could fetch it."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_closed = re.search(r"/(file[=/]|proxy=)", scope.get("path", ""))
        await (PlainTextResponse("This page serves no files.", 404) if is_closed else app)(scope, receive, send)

    return guarded
