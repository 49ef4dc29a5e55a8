// The work that would freeze a window, and so is done in a worker: the package's, or its caller's.
/** @import {Options, Pixels} from "./types.js" */
import { failure, isPixels, resultSize } from "./checks.js";
import { upscalerOn } from "./library.js";
import { encodePng, pixelsOf, toBitmap } from "./pictures.js";

/** @param {URL} url */
async function read(url) {
    try {
        const response = await fetch(url);
        if (!response.ok) throw new Error(`status ${response.status}`);
        return new Uint8Array(await response.arrayBuffer());
    } catch (error) {
        throw failure("system", `cannot fetch ${url}: ${/** @type {Error} */ (error).message}`);
    }
}

/** A timer would be slowed while the page is hidden. */
function pause() {
    const { port1, port2 } = new MessageChannel();
    port2.postMessage(null);
    return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

const run = upscalerOn({ read, pause });

/**
 * @param {ImageBitmapSource} image
 * @param {Options} options
 */
async function decode(image, options) {
    const bitmap = await toBitmap(image);
    try {
        resultSize(bitmap, options);
        return pixelsOf(bitmap);
    } finally {
        bitmap.close();
    }
}

export const tasks = {
    /**
     * @param {Required<Pixels> | Exclude<ImageBitmapSource, ImageData>} image
     * @param {Options} options
     */
    upscale: async (image, options) =>
        run(isPixels(image) ? image : await decode(image, options), options),
    toPng: encodePng,
};
