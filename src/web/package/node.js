// The package as Node imports it. types.d.ts describes what it exports.
import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { checkedPixels, failure } from "./checks.js";
import { upscalerOn } from "./library.js";
import { Queue } from "./queue.js";

const queue = new Queue();
const run = upscalerOn({ read: (url) => readFile(url), pause: () => setImmediate() });

/** @type {typeof import("./types.js").upscale} */
export async function upscale(image, options = {}) {
    const source = checkedPixels(image);
    return queue.add(() => run(source, options), options.signal);
}

/** @type {typeof import("./types.js").toPng} */
export async function toPng() {
    throw failure("unavailable", "toPng needs a browser's encoder");
}
