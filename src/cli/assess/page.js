// Shows the data that page.c wrote before this script. Users' text only ever becomes textContent.
"use strict";

const find = (selector) => document.querySelector(selector);

function add(parent, tag, text = "", properties = {}) {
    const element = Object.assign(document.createElement(tag), { textContent: text }, properties);
    return parent.appendChild(element);
}

// An item is one input, or the means, with its JSON lines and its views.
function readItems() {
    const items = new Map();
    for (const script of document.querySelectorAll("script.line, script.picture")) {
        if (!items.has(script.dataset.item)) items.set(script.dataset.item, { lines: [], views: [] });
        const item = items.get(script.dataset.item), data = JSON.parse(script.textContent);
        const [label, width, height, url] = data;
        if (script.className === "line") item.lines.push(data[0]);
        else item.views.push({ label, width, height, url });
        script.remove();
    }
    return [...items.values()];
}

const [title, kind] = JSON.parse(find("script.title").textContent);
const items = readItems();
const inputs = items.filter((item) => "input" in item.lines[0]);
const viewable = inputs.filter((item) => item.views.length > 1 && "psnr" in item.lines[0]);

// The title names the folders already.
const sharedFolder = inputs.reduce((folder, { lines: [{ input }] }) => {
    while (!input.startsWith(folder)) folder = folder.replace(/[^/]*\/?$/, "");
    return folder;
}, inputs[0].lines[0].input.replace(/[^/]*$/, ""));
const nameOf = (item) => item.lines[0].input.slice(sharedFolder.length);
const brief = (label) => (kind === "eval" ? label.replace(/.*\/|\.safetensors$/g, "") : label);
const decibels = (line) => (line.psnr === null ? "\u221e" : line.psnr.toFixed(2));

// ---- The viewer: both sides share one placing, so they cannot fall out of step ----

const stage = find("#stage"), pictureMenu = find("#picture");
const sides = ["left", "right"].map((name) => ({
    menu: find(`#${name}-view`), image: find(`#${name} img`), caption: find(`#${name} span`),
}));
const placing = { zoom: 1, x: 0, y: 0, fitted: true };
let shown;

function fittingZoom() {
    const [{ width, height }] = shown.views;
    return Math.min(stage.clientWidth / width, stage.clientHeight / height);
}

// Centres a picture that is smaller than the stage, and keeps a larger one from leaving a gap.
function confine(offset, room, size) {
    return size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, offset));
}

function place() {
    const [{ width, height }] = shown.views;
    if (placing.fitted) placing.zoom = fittingZoom();
    placing.x = confine(placing.x, stage.clientWidth, width * placing.zoom);
    placing.y = confine(placing.y, stage.clientHeight, height * placing.zoom);
    for (const { image } of sides)
        image.style.transform = `translate(${placing.x}px, ${placing.y}px) scale(${placing.zoom})`;
    stage.classList.toggle("magnified", placing.zoom >= 2);
    find("#zoom").textContent = `${Math.round(100 * placing.zoom)}%`;
}

function pan(right, down) {
    placing.x += right;
    placing.y += down;
    place();
}

function zoomBy(factor, x = stage.clientWidth / 2, y = stage.clientHeight / 2) {
    const least = Math.min(1, fittingZoom()), most = Math.max(32, fittingZoom());
    const zoom = Math.min(most, Math.max(least, placing.zoom * factor)), ratio = zoom / placing.zoom;
    Object.assign(placing, { zoom, fitted: false });
    pan((x - placing.x) * (1 - ratio), (y - placing.y) * (1 - ratio));
}

function fit() {
    placing.fitted = true;
    place();
}

function showSide({ menu, image, caption }, index) {
    menu.selectedIndex = Math.min(index, shown.views.length - 1);
    const { label, url } = shown.views[menu.selectedIndex], line = shown.lines[menu.selectedIndex];
    Object.assign(image, { src: url, alt: label });
    caption.textContent = brief(label).split("/").slice(-2).join("/");
    if (kind === "eval" && line) caption.textContent += `, ${decibels(line)} dB`;
}

function show(item) {
    shown = item;
    pictureMenu.selectedIndex = viewable.indexOf(item);
    sides.forEach((side, usual) => {
        const chosen = side.menu.selectedIndex;
        side.menu.replaceChildren(...item.views.map(({ label }) => new Option(brief(label))));
        showSide(side, chosen < 0 ? usual : chosen);
    });
    for (const other of viewable) other.row.ariaCurrent = other === item ? "true" : null;
    fit();
}

function onKey(event) {
    const step = 40, onSlider = event.target !== stage && event.key.startsWith("Arrow");
    const action = /^[1-9]$/.test(event.key) ? () => showSide(sides[1], event.key - 1) : {
        ArrowLeft: () => pan(step, 0), ArrowRight: () => pan(-step, 0),
        ArrowUp: () => pan(0, step), ArrowDown: () => pan(0, -step),
        "+": () => zoomBy(2), "=": () => zoomBy(2), "-": () => zoomBy(1 / 2), 0: fit,
    }[event.key];
    if (!action || onSlider || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
}

function followPointers() {
    const pointers = new Map();
    const spot = ({ clientX, clientY }) => {
        const { left, top } = stage.getBoundingClientRect();
        return { x: clientX - left, y: clientY - top };
    };
    const distance = (a, b) => Math.max(1, Math.hypot(a.x - b.x, a.y - b.y));
    stage.onpointerdown = (event) => {
        if (event.target.id === "slider" || event.button !== 0) return;
        stage.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, spot(event));
    };
    stage.onpointermove = (event) => {
        const from = pointers.get(event.pointerId), to = spot(event);
        if (!from) return;
        const anchor = [...pointers.values()].find((other) => other !== from);
        if (anchor) zoomBy(distance(anchor, to) / distance(anchor, from), anchor.x, anchor.y);
        else pan(to.x - from.x, to.y - from.y);
        pointers.set(event.pointerId, to);
    };
    stage.onpointerup = stage.onpointercancel = (event) => pointers.delete(event.pointerId);
    stage.onwheel = (event) => {
        event.preventDefault();
        zoomBy(2 ** (-event.deltaY / 300), spot(event).x, spot(event).y);
    };
}

function startViewer() {
    const slider = find("#slider");
    find("#viewer").hidden = false;
    for (const item of viewable) pictureMenu.add(new Option(nameOf(item)));
    pictureMenu.onchange = () => show(viewable[pictureMenu.selectedIndex]);
    for (const side of sides) side.menu.onchange = () => showSide(side, side.menu.selectedIndex);
    slider.oninput = () => stage.style.setProperty("--split", `${slider.value}%`);
    find("#zoom-in").onclick = () => zoomBy(2);
    find("#zoom-out").onclick = () => zoomBy(1 / 2);
    find("#fit").onclick = fit;
    stage.onkeydown = onKey;
    window.onresize = place;
    followPointers();
    slider.oninput();
    show(viewable[0]);
}

// ---- The table ----

function addScores(row, lines) {
    const best = Math.max(...lines.map((line) => line.psnr ?? Infinity));
    for (const line of lines) {
        const className = (line.psnr ?? Infinity) === best ? "best" : "";
        add(row, "td", `${decibels(line)} / ${line.ssim.toFixed(4)}`, { className });
    }
}

function addDifferences(row, [line]) {
    const fourDigits = (number) => Number(number.toPrecision(4));
    const share = `${fourDigits(100 * line.differing)}%`;
    const largest = fourDigits(line.max_difference);
    for (const text of [decibels(line), line.ssim.toFixed(4), largest, share])
        add(row, "td", text);
}

function addRow(section, heading) {
    const row = add(find(section), "tr");
    add(row, "th", heading, { scope: section === "thead" ? "col" : "row" });
    return row;
}

function addInput(item, columns) {
    const [first] = item.lines, hasViews = viewable.includes(item);
    const row = (item.row = addRow("tbody", hasViews ? "" : nameOf(item)));
    const onclick = () => (show(item), stage.focus());
    if (hasViews) add(row.firstChild, "button", nameOf(item), { onclick });
    if ("psnr" in first) (kind === "eval" ? addScores : addDifferences)(row, item.lines);
    if (first.error)
        add("psnr" in first ? addRow("tbody", "") : row, "td", first.error,
            { className: "error", colSpan: Math.max(1, columns) });
}

function addMeans(means) {
    addScores(addRow("tfoot", "Mean"), means);
    const speeds = addRow("tfoot", `Mpx/s on ${means[0].backend}`);
    for (const line of means) add(speeds, "td", line.mpx_per_second);
    find("#method").textContent = `PSNR in dB / SSIM, on luma, after reducing each original ` +
        `${means[0].scale} times and enlarging it again. Higher is closer to the original.`;
}

function buildTable() {
    const means = items.find((item) => !inputs.includes(item))?.lines ?? [];
    const headings = kind === "eval"
        ? means.map((line) => brief(line.model) + (line.denoised ? " (for JPEG)" : ""))
        : ["PSNR, dB", "SSIM", "Largest difference", "Samples that differ"];
    const top = addRow("thead", "Picture");
    for (const heading of headings) add(top, "th", heading, { scope: "col" });
    for (const item of inputs) addInput(item, headings.length);
    if (means.length > 0) addMeans(means);
}

document.title = find("#title").textContent = `srcnn ${kind}: ${title}`;
buildTable();
if (viewable.length > 0) startViewer();
