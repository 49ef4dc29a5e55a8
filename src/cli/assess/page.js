// Shows the data that page.c wrote before this script. Users' text only ever becomes textContent.
/* global Viewer, element */
"use strict";

/**
 * What was run. `jpeg` is 0, and the other options are null, where they were not given.
 * @typedef {{command: string, title: string, jpeg: number, sources: string | null,
 *            tolerance: number | null}} Run
 *
 * A JSON line, as docs/comparing.md describes them. Each has only some of these members.
 * @typedef {{input: string, error: string | null, psnr: number | null, ssim: number,
 *            rgb_psnr: number | null, max_difference: number, differing: number, model: string,
 *            denoised: boolean, backend: string, scale: number, mpx_per_second: number}} Line
 *
 * @typedef {{label: string, width: number, height: number, url: string}} Picture
 *
 * One input at one scale, or the means. An input that was measured has a rank.
 * @typedef {{lines: Line[], pictures: Picture[], rank?: {badness: number, psnr: number | null},
 *            row?: HTMLElement}} Item
 */

// ---- The data ----

function readItems() {
    /** @type {Map<string | null, Item>} */
    const items = new Map();
    for (const script of document.querySelectorAll("script[data-item]")) {
        const number = script.getAttribute("data-item"), data = JSON.parse(script.textContent);
        const item = items.get(number) ?? { lines: [], pictures: [] };
        items.set(number, item);
        if (script.className === "line") item.lines.push(data[0]);
        if (script.className === "rank") item.rank = data[0];
        if (script.className === "picture") item.pictures.push({ ...data[0], url: data[1] });
        script.remove();
    }
    return [...items.values()].filter((item) => item.lines.length > 0);
}

/** @type {Run} */
const run = JSON.parse(element("script.run", HTMLElement).textContent)[0];
const isEval = run.command === "eval";
const items = readItems();
const inputs = items.filter((item) => "input" in item.lines[0]);
const measured = inputs.filter((item) => item.rank);
const viewable = measured.filter((item) => item.pictures.length > 0);
const scales = [...new Set(measured.map((item) => item.lines[0].scale))];

/** @type {(psnr: number | null) => number} JSON has no infinity. */
const unbounded = (psnr) => psnr ?? Infinity;

/** In the order of gallery.c, from the worst. */
const ranked = [...measured].sort(({ rank: a }, { rank: b }) =>
    a && b ? b.badness - a.badness || unbounded(a.psnr) - unbounded(b.psnr) || 0 : 0);

// ---- Names ----

// The title names the folders already.
const sharedFolder = inputs.reduce((folder, { lines: [{ input }] }) => {
    while (!input.startsWith(folder)) folder = folder.replace(/[^/]*\/?$/, "");
    return folder;
}, inputs[0].lines[0].input.replace(/[^/]*$/, ""));

/** @type {(item: Item) => string} */
const nameOf = (item) => item.lines[0].input.slice(sharedFolder.length);

/** @type {(psnr: number | null) => string} */
const decibels = (psnr) => psnr?.toFixed(2) ?? "\u221e";

/**
 * A path's endings, from the briefest that is any use: a model's stem, or a picture in its folder.
 * @param {string} path
 */
function endingsOf(path) {
    const parts = path.split("/");
    const endings = parts.map((_, index) => parts.slice(-1 - index).join("/"));
    return isEval ? [endings[0].replace(/\.safetensors$/, ""), ...endings] : endings.slice(1);
}

/**
 * For each path, the briefest ending that no other one has.
 * @param {string[]} paths
 */
function tellApart(paths) {
    return paths.map((path) => {
        const taken = paths.filter((other) => other !== path).flatMap(endingsOf);
        return endingsOf(path).find((ending) => !taken.includes(ending)) ?? path;
    });
}

/**
 * @param {Item} item
 * @returns {View[]}
 */
function viewsOf({ pictures, lines }) {
    const names = tellApart(pictures.map(({ label }) => label));
    return pictures.map(({ url, width, height }, index) => {
        const name = names[index], line = isEval && lines[index];
        const caption = line ? `${withVariant(name, line)}, ${decibels(line.psnr)} dB` : name;
        return { name, caption, url, width, height };
    });
}

/** @type {(name: string, line: Line) => string} */
const withVariant = (name, line) => (line.denoised ? `${name} (denoising)` : name);

// ---- The worst pixel ----

/**
 * A function that gives the samples of a part of the picture, as stored.
 * @param {Picture} picture
 */
async function sampler({ url }) {
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    const bitmap = await createImageBitmap(image, { colorSpaceConversion: "none" });
    /** @type {(x: number, y: number, width: number, height: number) => Uint8ClampedArray} */
    return (x, y, width, height) => {
        const context = new OffscreenCanvas(width, height).getContext("2d");
        if (!context) throw new Error("the browser gives no canvas");
        context.drawImage(bitmap, -x, -y);
        return context.getImageData(0, 0, width, height).data;
    };
}

/**
 * Where a picture is farthest from another, or else from black. It goes by tiles, since a canvas
 * cannot be as large as a picture can.
 * @param {Picture} picture
 * @param {Picture} [other]
 */
async function farthestPixel(picture, other) {
    const TILE = 2048;
    const ours = await sampler(picture), theirs = other && (await sampler(other));
    let farthest = { x: 0, y: 0, levels: 0 };
    for (let y = 0; y < picture.height; y += TILE) {
        for (let x = 0; x < picture.width; x += TILE) {
            const width = Math.min(TILE, picture.width - x);
            const height = Math.min(TILE, picture.height - y);
            const a = ours(x, y, width, height), b = theirs?.(x, y, width, height);
            for (let i = 0; i < a.length; i++) {
                const levels = Math.abs(a[i] - (b ? b[i] : 0)), pixel = i >> 2;
                if (levels > farthest.levels && i % 4 < 3)
                    farthest = { x: x + (pixel % width), y: y + Math.floor(pixel / width), levels };
            }
        }
    }
    return farthest;
}

/**
 * The last picture of a comparison is its difference, which has all 16 bits and alpha behind it.
 * That of an evaluation is the original, which is on show beside a model.
 * @param {Item} item
 * @param {number[]} chosen
 */
async function worstPixel({ pictures, lines: [line] }, chosen) {
    const last = pictures.length - 1;
    if (!isEval) return { ...(await farthestPixel(pictures[last])), levels: line.max_difference };
    return farthestPixel(pictures[Math.min(...chosen)], pictures[last]);
}

// ---- The choice of picture ----

const viewer = new Viewer();
const pictureMenu = element("#picture", HTMLSelectElement);
const finding = add(element("#stage", HTMLElement), "output", "", { id: "finding" });

/** @type {(number: number) => string} */
const fourDigits = (number) => `${Number(number.toPrecision(4))}`;

/** @param {Item | undefined} item */
function show(item) {
    if (!item) return;
    pictureMenu.selectedIndex = viewable.indexOf(item);
    history.replaceState(pictureMenu.selectedIndex, ""); // for Back
    viewer.show(viewsOf(item));
    document.querySelector("[aria-current]")?.removeAttribute("aria-current");
    item.row?.setAttribute("aria-current", "true");
}

function showWorstPicture() {
    const worst = ranked.find((item) => item.pictures.length > 0);
    show(worst);
    if (worst !== ranked[0]) finding.textContent = `${nameOf(ranked[0])} is worse, and left out.`;
}

async function showWorstPixel() {
    const item = viewable[pictureMenu.selectedIndex], last = item.pictures.length - 1;
    if (isEval && !viewer.chosen.includes(last)) viewer.choose(0, last);
    const choice = () => `${[pictureMenu.selectedIndex, viewer.chosen]}`, asked = choice();
    const worst = await worstPixel(item, viewer.chosen);
    if (choice() !== asked) return;
    if (worst.levels > 0) viewer.mark(worst);
    finding.textContent = worst.levels > 0
        ? `Pixel ${worst.x}, ${worst.y} is off by ${fourDigits(worst.levels)}.`
        : "No pixel differs.";
}

function startViewer() {
    for (const item of viewable) {
        const scale = scales.length > 1 ? `, x${item.lines[0].scale}` : "";
        pictureMenu.add(new Option(nameOf(item) + scale));
    }
    pictureMenu.onchange = () => show(viewable[pictureMenu.selectedIndex]);
    viewer.onchange = () => finding.replaceChildren();
    element("#worst-picture", HTMLElement).onclick = showWorstPicture;
    element("#worst-pixel", HTMLElement).onclick = showWorstPixel;
    viewer.keys.set("n", () => show(viewable[pictureMenu.selectedIndex + 1]));
    viewer.keys.set("p", () => show(viewable[pictureMenu.selectedIndex - 1]));
    viewer.keys.set("w", showWorstPicture);
    viewer.keys.set("x", showWorstPixel);
    element("#keys", HTMLElement).append(
        " N and P show the next and the previous picture, W the worst, and X its worst pixel.");
    show(viewable[history.state] ?? viewable[0]);
}

// ---- The tables ----

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 */
function add(parent, tag, text = "", properties) {
    const child = Object.assign(document.createElement(tag), properties, { textContent: text });
    return parent.appendChild(child);
}

/** @type {(section: Element, heading: string) => HTMLElement} */
function addRow(section, heading) {
    const row = add(section, "tr");
    add(row, "th", heading, { scope: section.tagName === "THEAD" ? "col" : "row" });
    return row;
}

/** @type {(row: Element, lines: Line[]) => void} */
function addScores(row, lines) {
    const best = Math.max(...lines.map(({ psnr }) => unbounded(psnr)));
    for (const { psnr, ssim, rgb_psnr } of lines) {
        const text = [decibels(psnr), ssim.toFixed(4), decibels(rgb_psnr)].join(" / ");
        add(row, "td", text, { className: unbounded(psnr) === best ? "best" : "" });
    }
}

/** @type {(row: Element, line: Line) => void} */
function addDifferences(row, line) {
    const largest = fourDigits(line.max_difference), share = fourDigits(100 * line.differing);
    for (const text of [decibels(line.psnr), line.ssim.toFixed(4), largest, `${share}%`])
        add(row, "td", text);
}

/** @type {(body: Element, item: Item, columns: number) => void} */
function addInput(body, item, columns) {
    const [first] = item.lines, hasFigures = "psnr" in first;
    const hasPictures = item.pictures.length > 0;
    const row = (item.row = addRow(body, hasPictures ? "" : nameOf(item)));
    const onclick = () => {
        show(item);
        viewer.reveal();
    };
    if (hasPictures) add(row.children[0], "button", nameOf(item), { onclick });
    else if (item.rank) add(row.children[0], "small", " (picture left out)");

    if (hasFigures && isEval) addScores(row, item.lines);
    else if (hasFigures) addDifferences(row, first);
    if (first.error) {
        const properties = { className: "error", colSpan: Math.max(1, columns) };
        add(hasFigures ? addRow(body, "") : row, "td", first.error, properties);
    }
}

/** @param {Line[]} means */
function headingsFor(means) {
    if (!isEval) return ["PSNR, dB", "SSIM", "Largest difference", "Samples that differ"];
    const names = tellApart([...means.map(({ model }) => model), "original"]);
    return means.map((line, index) => withVariant(names[index], line));
}

/** @type {(rows: Item[], means: Line[]) => void} */
function addTable(rows, means) {
    const table = add(element("#figures", HTMLElement), "table"), headings = headingsFor(means);
    if (scales.length > 1 && means.length > 0) add(table, "caption", `At x${means[0].scale}`);
    const top = addRow(add(table, "thead"), "Picture"), body = add(table, "tbody");
    for (const heading of headings) add(top, "th", heading, { scope: "col" });
    for (const item of rows) addInput(body, item, headings.length);
    if (means.length === 0) return;

    const foot = add(table, "tfoot");
    addScores(addRow(foot, "Mean"), means);
    const speeds = addRow(foot, `Mpx/s on ${means[0].backend}`);
    for (const line of means) add(speeds, "td", `${line.mpx_per_second}`);
}

/** An evaluation has one for each scale, which its means end. */
function addTables() {
    let rows = [];
    for (const item of items) {
        if ("input" in item.lines[0]) {
            rows.push(item);
        } else {
            addTable(rows, item.lines);
            rows = [];
        }
    }
    if (rows.length > 0) addTable(rows, []);
}

// ---- What was done ----

function title() {
    const options = [
        isEval && ` --scale ${scales.join(",")}`,
        run.jpeg > 0 && ` --jpeg ${run.jpeg}`,
        run.sources !== null && ` --sources ${run.sources}`,
        run.tolerance !== null && ` --tolerance ${run.tolerance}`,
    ];
    return `srcnn ${run.command}${options.filter(Boolean).join("")}: ${run.title}`;
}

function method() {
    if (!isEval)
        return "Differences are in levels of 255. The worst picture has the largest difference.";
    const source = run.sources === null
        ? "Each original was reduced with bicubic"
        : `Each original's small copy was read from ${run.sources}`;
    const damage = run.jpeg > 0 ? `, compressed as JPEG of quality ${run.jpeg},` : "";
    return `${source}${damage} and then enlarged. The figures are PSNR in dB / SSIM on luma / ` +
        "PSNR on RGB, and higher is closer to the original. The worst picture is the one on " +
        "which a model gains least over bicubic.";
}

function tellWhatIsLeftOut() {
    const notice = element("#left-out", HTMLElement), count = measured.length - viewable.length;
    notice.hidden = count === 0;
    notice.textContent = `To stay small enough for a browser, this report leaves out ${count} ` +
        `of its ${measured.length} pictures, and keeps the worst that fit. The table has them all.`;
}

document.title = element("#title", HTMLElement).textContent = title();
element("#method", HTMLElement).textContent = method();
tellWhatIsLeftOut();
addTables();
if (viewable.length > 0) startViewer();
