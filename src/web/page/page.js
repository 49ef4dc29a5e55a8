// The page: a picture comes in, the package enlarges it, and the viewer shows it.
// A file's name only ever becomes text.
/* global Viewer, element */
/** @import {ModelName, Options} from "../package/types.js" */
import { toPng, upscale } from "./srcnn/browser.js";

const viewer = new Viewer();
const picker = element("#file", HTMLInputElement);
const scaleMenu = element("#scale", HTMLSelectElement);
const modelMenu = element("#model", HTMLSelectElement);
const worn = element("#worn", HTMLInputElement);
const statusLine = element("#status", HTMLElement);
const problem = element("#problem", HTMLElement);
const progress = element("#progress", HTMLProgressElement);
const cancel = element("#cancel", HTMLElement);
const again = element("#again", HTMLElement);
const race = element("#race", HTMLElement);
const save = element("#save", HTMLAnchorElement);
const times = element("#times", HTMLTableElement);

/** @type {File | undefined} */
let source;
/** @type {{file: File, options: Options, summary: string, views: View[]} | undefined} */
let shown;
/** Of the work under way, which newer work cancels. */
let working = new AbortController();

/** @type {(seconds: number) => string} */
const duration = (seconds) =>
    seconds < 1 ? `${Math.ceil(1000 * seconds)} ms` : `${seconds.toFixed(1)} s`;

/** @type {(error: unknown) => string} */
const messageOf = (error) => (error instanceof Error ? error.message : `${error}`);

/** @param {"working" | "done" | "stopped"} state */
function showButtons(state) {
    const hadFocus = [cancel, again, race].some((button) => button === document.activeElement);
    progress.hidden = cancel.hidden = state !== "working";
    race.hidden = save.hidden = state === "working" || !shown;
    again.hidden = state !== "stopped";
    if (hadFocus) ({ working: cancel, done: save, stopped: again })[state].focus();
}

/**
 * Shows a job's progress, and its failure.
 * @param {File} file
 * @param {string} doing
 * @param {(watch: Required<Pick<Options, "signal" | "onProgress">>) => Promise<void>} job
 */
async function work(file, doing, job) {
    working.abort();
    const ours = (working = new AbortController());
    statusLine.textContent = `${doing} ${file.name}\u2026`;
    problem.textContent = "";
    progress.removeAttribute("value");
    again.onclick = () => work(file, doing, job);
    showButtons("working");
    let isDone = false;
    try {
        await job({ signal: ours.signal, onProgress: (done) => (progress.value = done) });
        isDone = true;
    } catch (error) {
        if (!ours.signal.aborted) problem.textContent = `${file.name}: ${messageOf(error)}.`;
    }
    if (working !== ours) return;
    statusLine.textContent = (ours.signal.aborted ? "Cancelled. " : "") + (shown?.summary ?? "");
    showButtons(isDone ? "done" : "stopped");
}

function chosenOptions() {
    const variant = modelMenu.selectedOptions[0].dataset.worn;
    worn.disabled = !variant;
    const model = /** @type {ModelName} */ ((worn.checked && variant) || modelMenu.value);
    return { scale: Number(scaleMenu.value), model };
}

function enlarge() {
    const file = source, options = chosenOptions(), { scale, model } = options;
    if (!file) return;
    work(file, "Enlarging", async ({ signal, onProgress }) => {
        const result = await upscale(file, { ...options, signal, onProgress });
        progress.removeAttribute("value");
        const resultFile = await toPng(result, { signal });
        const bicubic = await upscale(file, { scale, model: "bicubic", backend: "cpu", signal });
        const bicubicFile = await toPng(bicubic, { signal });
        const files = { bicubic: bicubicFile, [model]: resultFile, original: file };

        const { width, height, backend, seconds } = result;
        const views = Object.entries(files).map(([name, blob]) =>
            ({ name, caption: name, url: URL.createObjectURL(blob), width, height }));
        viewer.show(views, { keepsPlace: shown?.file === file && shown.options.scale === scale });
        for (const { url } of shown?.views ?? []) URL.revokeObjectURL(url);
        const summary = `${file.name} at ${width}\u00d7${height}, by ${model}: `
            + `${duration(seconds)} on the ${backend === "cpu" ? "CPU" : "GPU"}.`;
        shown = { file, options, summary, views };
        statusLine.title = result.fallbackReason ?? result.device;
        save.href = views[1].url;
        save.download = `${file.name.replace(/(?<=.)\.[^.]*$/, "")}_x${scale}.png`;
        times.hidden = true;
    });
}

function timeEngines() {
    if (!shown) return;
    const { file, options } = shown, rows = times.tBodies[0];
    work(file, "Timing", async (watch) => {
        rows.replaceChildren();
        for (const [name, backend] of /** @type {const} */ ([["GPU", "gpu"], ["CPU", "cpu"]])) {
            const cells = await upscale(file, { ...options, ...watch, backend }).then(
                ({ seconds, device }) => [name, duration(seconds), device],
                (error) => [name, "none", messageOf(error)]);
            watch.signal.throwIfAborted();
            const row = rows.insertRow();
            for (const text of cells) row.insertCell().textContent = text;
            times.hidden = false;
        }
    });
}

/** @param {File | undefined} file */
function take(file) {
    if (!file) {
        problem.textContent = "That holds no file. Save or copy the picture itself, and try again.";
        return;
    }
    source = file;
    enlarge();
}

async function takeSample() {
    try {
        const response = await fetch("cat.jpg");
        if (!response.ok) throw new Error(`status ${response.status}`);
        take(new File([await response.blob()], "cat.jpg", { type: "image/jpeg" }));
    } catch (error) {
        problem.textContent = `The sample cannot be fetched: ${messageOf(error)}.`;
    }
}

element("#pick", HTMLElement).onclick = () => picker.click();
element("#sample", HTMLElement).onclick = takeSample;
element("#settings", HTMLElement).onchange = enlarge;
cancel.onclick = () => working.abort();
race.onclick = timeEngines;
picker.onchange = () => {
    if (picker.files?.length) take(picker.files[0]);
    picker.value = ""; // or else the same file could not be chosen again
};
addEventListener("keydown", ({ key }) => key === "Escape" && working.abort());
addEventListener("paste", ({ clipboardData }) => take(clipboardData?.files[0]));
addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    take(event.dataTransfer?.files[0]);
});
