// The package as a window or a worker imports it. types.d.ts describes what it exports.
import { checkedPixels, isPixels } from "./checks.js";
import { checkHeader, toBitmap } from "./pictures.js";
import { Queue } from "./queue.js";
import { inWorker } from "./remote.js";
import { tasks } from "./tasks.js";

const isWindow = "document" in globalThis;
const queue = new Queue();

/** @type {typeof import("./types.js").upscale} */
export async function upscale(image, options = {}) {
    // An element cannot be sent to a worker, and a canvas or a video may change while it waits.
    const source = isPixels(image) ? checkedPixels(image)
        : image instanceof Blob ? image : await toBitmap(image);
    return queue.add(async () => {
        if (!isWindow) return tasks.upscale(source, options);
        if (source instanceof Blob) await checkHeader(source, options);
        return inWorker("upscale", source, options);
    }, options.signal);
}

/** @type {typeof import("./types.js").toPng} */
export async function toPng(image, { signal } = {}) {
    const pixels = checkedPixels(image);
    return queue.add(
        () => (isWindow ? inWorker("toPng", pixels, { signal }) : tasks.toPng(pixels)), signal);
}
