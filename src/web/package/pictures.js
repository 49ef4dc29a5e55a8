// Between pixels and files, by the browser's own codecs.
/** @import {Options, Pixels} from "./types.js" */
import { failure, resultSize } from "./checks.js";

/** A 2D canvas multiplies colour by alpha, and so loses that of faint pixels. */
const UNMULTIPLIED = /** @type {const} */ ({ premultiplyAlpha: "none" });

/**
 * Decodes a picture, upright and in sRGB.
 * @param {ImageBitmapSource} image
 */
export async function toBitmap(image) {
    try {
        return await createImageBitmap(image, UNMULTIPLIED);
    } catch (error) {
        if (!(image instanceof Blob))
            throw failure("argument", `the picture cannot be read: ${error}`);
        if (image.type && !image.type.startsWith("image/"))
            throw failure("data", `the file is not a picture, but ${image.type}`);
        throw failure("data",
            "this browser cannot decode the file: it is damaged, of another format, or too large");
    }
}

/**
 * Refuses a file that is too large from its header, before it is decoded. Only a window can.
 * @param {Blob} file
 * @param {Options} options
 */
export async function checkHeader(file, options) {
    const image = new Image();
    await new Promise((resolve) => {
        image.onload = image.onerror = resolve;
        image.src = URL.createObjectURL(file);
    });
    URL.revokeObjectURL(image.src);
    resultSize({ width: image.naturalWidth, height: image.naturalHeight }, options);
}

/**
 * Puts the exact samples into `data`, if there is WebGL and the picture fits a texture.
 * @param {ImageBitmap} bitmap
 * @param {Uint8ClampedArray} data
 */
function readUnmultiplied(bitmap, data) {
    const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
    if (!gl) return;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.readPixels(0, 0, bitmap.width, bitmap.height, gl.RGBA, gl.UNSIGNED_BYTE, data);
    gl.getExtension("WEBGL_lose_context")?.loseContext(); // a page may have only a few
}

/** @param {Uint8ClampedArray} data */
function isOpaque(data) {
    for (let alpha = 3; alpha < data.length; alpha += 4) if (data[alpha] < 255) return false;
    return true;
}

/**
 * @param {ImageBitmap} bitmap
 * @returns {Required<Pixels>}
 */
export function pixelsOf(bitmap) {
    const { width, height } = bitmap;
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw failure("memory", `the browser gives no canvas of ${width}x${height}`);
    context.drawImage(bitmap, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    if (!isOpaque(data)) readUnmultiplied(bitmap, data);
    return { data, width, height, channels: 4 };
}

/** @param {Required<Pixels>} pixels */
export async function encodePng({ data, width, height, channels }) {
    if (channels !== 4) throw failure("argument", "toPng takes RGBA pixels");
    const samples = new Uint8ClampedArray(
        /** @type {ArrayBuffer} */ (data.buffer), data.byteOffset, data.length);
    const canvas = new OffscreenCanvas(width, height);
    const bitmap = await createImageBitmap(new ImageData(samples, width), UNMULTIPLIED);
    canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    return canvas.convertToBlob();
}
