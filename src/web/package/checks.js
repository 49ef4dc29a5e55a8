// What is refused before any work, and how failures are told.
/** @import {Options, Pixels, SrcnnError} from "./types.js" */

const MOST_SCALE = 16;
/** Half a gigabyte of RGBA. Browsers make no canvas, and so no file, that is much larger. */
const MOST_PIXELS = 128e6, LONGEST_SIDE = 32767;

/** @type {(code: SrcnnError["code"], message: string) => SrcnnError} */
export const failure = (code, message) => Object.assign(new Error(message), { code });

/**
 * Halves go up, even those like 25 x 1.1 that binary fractions put a hair below.
 * @param {{width: number, height: number}} source
 * @param {Options} options
 */
export function resultSize(source, { scale = 2 }) {
    if (typeof scale !== "number" || !(scale >= 1 && scale <= MOST_SCALE))
        throw failure("argument", `the scale must be a number from 1 to ${MOST_SCALE}`);
    const width = Math.round(source.width * scale + 1e-7);
    const height = Math.round(source.height * scale + 1e-7);
    if (width * height > MOST_PIXELS || Math.max(width, height) > LONGEST_SIDE)
        throw failure("limit", `the picture is too large: the result would be ${width}x${height}, `
            + `and the limits are ${MOST_PIXELS / 1e6} Mpx and ${LONGEST_SIDE} pixels a side`);
    return { width, height };
}

/** @type {(image: unknown) => image is Pixels} */
export const isPixels = (image) => image instanceof Object && "data" in image;

/**
 * @param {unknown} image
 * @returns {Required<Pixels>}
 */
export function checkedPixels(image) {
    if (!isPixels(image))
        throw failure("argument", "the picture must be decoded, to {data, width, height}");
    const { data, width, height, channels = 4 } = image;
    if (!/^\[object Uint8(Clamped)?Array\]$/.test(Object.prototype.toString.call(data)))
        throw failure("argument", "the picture's data must be a Uint8Array or Uint8ClampedArray");
    if (![width, height, channels].every((size) => Number.isInteger(size) && size > 0))
        throw failure("argument", "the picture's sizes must be whole numbers above 0");
    if (data.length !== width * height * channels)
        throw failure("argument", `${width}x${height} pixels of ${channels} channels take `
            + `${width * height * channels} bytes, and the picture has ${data.length}`);
    return { data, width, height, channels };
}
