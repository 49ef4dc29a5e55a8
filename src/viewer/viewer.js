// A before-and-after viewer with a divider, zoom and pan. It knows nothing of the page around it,
// which gives it viewer.css and an element whose id is "viewer". A page has one.
/* exported Viewer */
"use strict";

/**
 * One of the pictures that a side can show. It is drawn at the size given, which is the same for
 * those shown together.
 * @typedef {{name: string, caption: string, url: string, width: number, height: number}} View
 * @typedef {{x: number, y: number}} Point
 */

/**
 * @template {Element} Found
 * @param {string} selector
 * @param {new () => Found} type
 */
function element(selector, type) {
    const found = document.querySelector(selector);
    if (found instanceof type) return found;
    throw new Error(`the page lacks ${selector}`);
}

class Viewer {
    // Without autocomplete="off", Back would put old choices into the menus, and tell no one.
    static #MARKUP = `
        <div id="controls">
          <label>Left <select id="left-view" autocomplete="off"></select></label>
          <label>Right <select id="right-view" autocomplete="off"></select></label>
          <div>
            <button id="zoom-out" aria-label="Zoom out">&minus;</button>
            <output id="zoom"></output>
            <button id="zoom-in" aria-label="Zoom in">+</button>
            <button id="fit">Fit</button>
          </div>
        </div>
        <div id="stage" tabindex="0" role="group" aria-label="Before and after"
             aria-describedby="keys">
          <div class="side" id="left"><img alt=""><span></span></div>
          <div class="side" id="right"><img alt=""><span></span></div>
          <div id="divider"></div>
          <div id="mark" hidden></div>
          <input id="slider" type="range" step="any" aria-label="Divider" autocomplete="off">
        </div>
        <p class="note" id="keys">Drag or press the arrows to pan. Scroll, pinch, or press + and
          &minus; to zoom, and 0 to fit. 1 to 9 switch the right side.</p>`;
    static #MOST_ZOOM = 32;
    static #KEY_STEP = 40;

    /** What each key does, wherever the focus is. A page may add its own. */
    keys = new Map([
        ["+", () => this.#zoomBy(2)],
        ["=", () => this.#zoomBy(2)],
        ["-", () => this.#zoomBy(1 / 2)],
        ["0", () => this.#fit()],
    ]);
    /** Called when a side shows another view. */
    onchange = () => {};

    #root;
    #stage;
    #slider;
    #sides;
    /** @type {View[]} */
    #views = [];
    /** Both sides share it, so they cannot fall out of step. */
    #placing = { zoom: 1, x: 0, y: 0, fitted: true };
    /** @type {Point | null} */
    #marked = null;

    /** It stays hidden until there is something to show. */
    constructor() {
        this.#root = element("#viewer", HTMLElement);
        this.#root.insertAdjacentHTML("beforeend", Viewer.#MARKUP);
        this.#stage = element("#stage", HTMLElement);
        this.#slider = element("#slider", HTMLInputElement);
        this.#sides = ["left", "right"].map((name) => ({
            menu: element(`#${name}-view`, HTMLSelectElement),
            image: element(`#${name} img`, HTMLImageElement),
            caption: element(`#${name} span`, HTMLElement),
        }));
        this.#sides.forEach(({ menu }, side) => {
            menu.onchange = () => this.choose(side, menu.selectedIndex);
        });
        for (let digit = 1; digit <= 9; digit++)
            this.keys.set(`${digit}`, () => this.choose(1, digit - 1));
        element("#zoom-in", HTMLElement).onclick = () => this.#zoomBy(2);
        element("#zoom-out", HTMLElement).onclick = () => this.#zoomBy(1 / 2);
        element("#fit", HTMLElement).onclick = () => this.#fit();
        this.#slider.oninput = () => this.#divideAt(this.#slider.valueAsNumber);
        this.#divideAt(50);
        this.#followPointers();
        addEventListener("keydown", (event) => this.#onKey(event));
        addEventListener("resize", () => this.#place());
    }

    /** The places, among the views, of those on the left and on the right. */
    get chosen() {
        return this.#sides.map(({ menu }) => menu.selectedIndex);
    }

    /**
     * Each side keeps its place among the views.
     * @param {View[]} views
     * @param {{keepsPlace?: boolean}} how Whether the zoom and pan stay too.
     */
    show(views, { keepsPlace = false } = {}) {
        const chosen = this.#views.length > 0 ? this.chosen : [0, 1];
        this.#views = views;
        this.#root.hidden = false;
        this.#sides.forEach(({ menu }, side) => {
            menu.replaceChildren(...views.map(({ name }) => new Option(name)));
            this.choose(side, chosen[side]);
        });
        if (!keepsPlace) this.#fit();
    }

    /** Scrolls the controls and the picture into sight. */
    reveal() {
        this.#root.scrollIntoView();
        this.#stage.focus({ preventScroll: true });
    }

    /**
     * Magnifies and frames a pixel, with the divider through it and the grip out of its way.
     * @param {Point} pixel
     */
    mark(pixel) {
        const { clientWidth, clientHeight } = this.#stage;
        const zoom = Math.max(Viewer.#MOST_ZOOM, this.#fittingZoom());
        const across = (pixel.x + 0.5) * zoom, down = (pixel.y + 0.5) * zoom;
        this.#placing = {
            zoom, x: clientWidth / 2 - across, y: clientHeight / 3 - down, fitted: false,
        };
        this.#marked = pixel;
        this.#place();
        this.#divideAt((100 * (this.#placing.x + across)) / clientWidth);
    }

    /**
     * @param {number} side 0 for the left, and 1 for the right
     * @param {number} index
     */
    choose(side, index) {
        const { menu, image, caption } = this.#sides[side];
        menu.selectedIndex = Math.min(index, this.#views.length - 1);
        const view = this.#views[menu.selectedIndex], { width, height } = view;
        Object.assign(image, { src: view.url, alt: view.name, width, height });
        caption.textContent = view.caption;
        this.onchange();
    }

    /** @param {number} percent */
    #divideAt(percent) {
        this.#slider.valueAsNumber = percent;
        this.#stage.style.setProperty("--split", `${percent}%`);
    }

    #fittingZoom() {
        const [{ width, height }] = this.#views;
        return Math.min(this.#stage.clientWidth / width, this.#stage.clientHeight / height);
    }

    /**
     * Centres a picture that is smaller than the stage, and keeps a larger one from leaving a gap.
     * @param {number} offset
     * @param {number} room
     * @param {number} size
     */
    static #confine(offset, room, size) {
        return size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, offset));
    }

    #place() {
        if (this.#views.length === 0) return;
        const [{ width, height }] = this.#views, placing = this.#placing;
        if (placing.fitted) placing.zoom = this.#fittingZoom();
        placing.x = Viewer.#confine(placing.x, this.#stage.clientWidth, width * placing.zoom);
        placing.y = Viewer.#confine(placing.y, this.#stage.clientHeight, height * placing.zoom);
        const { x, y, zoom } = placing;
        for (const { image } of this.#sides)
            image.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
        this.#stage.classList.toggle("magnified", zoom >= 2);
        element("#zoom", HTMLElement).textContent = `${Math.round(100 * zoom)}%`;

        const mark = element("#mark", HTMLElement);
        mark.hidden = !this.#marked;
        if (!this.#marked) return;
        mark.style.left = `${x + this.#marked.x * zoom}px`;
        mark.style.top = `${y + this.#marked.y * zoom}px`;
        mark.style.width = mark.style.height = `${zoom}px`;
    }

    #fit() {
        this.#placing.fitted = true;
        this.#marked = null;
        this.#place();
    }

    /**
     * @param {number} right
     * @param {number} down
     * @returns whether the picture moved
     */
    #pan(right, down) {
        const placing = this.#placing, { x, y } = placing;
        placing.x += right;
        placing.y += down;
        this.#place();
        return placing.x !== x || placing.y !== y;
    }

    /**
     * @param {number} factor
     * @param {Point} still
     */
    #zoomBy(factor, still = { x: this.#stage.clientWidth / 2, y: this.#stage.clientHeight / 2 }) {
        const placing = this.#placing, fitting = this.#fittingZoom();
        const least = Math.min(1, fitting), most = Math.max(Viewer.#MOST_ZOOM, fitting);
        const zoom = Math.min(most, Math.max(least, placing.zoom * factor));
        const shift = 1 - zoom / placing.zoom;
        Object.assign(placing, { zoom, fitted: false });
        this.#pan((still.x - placing.x) * shift, (still.y - placing.y) * shift);
    }

    /**
     * The arrows stay with a menu or the slider, and scroll the page unless they move the picture.
     * @param {KeyboardEvent} event
     */
    #onArrow(event) {
        /** @type {(key: string) => number} */
        const step = (key) => (event.key === key ? Viewer.#KEY_STEP : 0);
        const { top, bottom } = this.#stage.getBoundingClientRect();
        if (document.activeElement?.matches("select, input") || bottom < 0 || top > innerHeight)
            return;
        if (this.#pan(step("ArrowLeft") - step("ArrowRight"), step("ArrowUp") - step("ArrowDown")))
            event.preventDefault();
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const isTyping = document.activeElement?.matches("textarea, input:not([type=range])");
        if (this.#root.hidden || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
        const action = this.keys.get(event.key.toLowerCase());
        if (action) {
            event.preventDefault();
            action();
        } else if (event.key.startsWith("Arrow")) {
            this.#onArrow(event);
        }
    }

    #followPointers() {
        const stage = this.#stage;
        /** @type {Map<number, Point>} */
        const pointers = new Map();
        /** @type {(event: MouseEvent) => Point} */
        const spot = ({ clientX, clientY }) => {
            const { left, top } = stage.getBoundingClientRect();
            return { x: clientX - left, y: clientY - top };
        };
        /** @type {(a: Point, b: Point) => number} */
        const distance = (a, b) => Math.max(1, Math.hypot(a.x - b.x, a.y - b.y));

        stage.onpointerdown = (event) => {
            if (event.target === this.#slider || event.button !== 0) return;
            stage.setPointerCapture(event.pointerId);
            pointers.set(event.pointerId, spot(event));
        };
        stage.onpointermove = (event) => {
            const from = pointers.get(event.pointerId), to = spot(event);
            if (!from) return;
            const anchor = [...pointers.values()].find((other) => other !== from);
            if (anchor) this.#zoomBy(distance(anchor, to) / distance(anchor, from), anchor);
            else this.#pan(to.x - from.x, to.y - from.y);
            pointers.set(event.pointerId, to);
        };
        stage.onpointerup = stage.onpointercancel = (event) => pointers.delete(event.pointerId);
        stage.onwheel = (event) => {
            event.preventDefault();
            this.#zoomBy(2 ** (-event.deltaY / 300), spot(event));
        };
    }
}
