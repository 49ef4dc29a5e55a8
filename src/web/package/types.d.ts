/** Interleaved 8-bit pixels, top row first, with no padding. An `ImageData` is one. */
export interface Pixels {
    data: Uint8Array | Uint8ClampedArray;
    width: number;
    height: number;
    /** Grey, grey and alpha, RGB, or RGBA (the default). Alpha is not premultiplied. */
    channels?: 1 | 2 | 3 | 4;
}

/** A name that ends in "-jpeg" is the variant for pictures that are compressed or noisy. */
export type ModelName =
    | "srcnn" | "fast" | "best" | "srcnn-jpeg" | "fast-jpeg" | "best-jpeg" | "bicubic" | "nearest";

export interface Options {
    /** From 1 to 16, and not only whole numbers. Default: 2, or a model file's own. */
    scale?: number;
    /** A built-in model, or the contents of a model file. Default: "srcnn". */
    model?: ModelName | Uint8Array;
    /**
     * "gpu" is WebGL 2 on real hardware, and "fragment" is WebGL 2 in software too. The default,
     * "auto", is "gpu" where and while that works, and else "cpu".
     */
    backend?: "auto" | "gpu" | "fragment" | "cpu";
    /** Cancels the work. The promise is then rejected with the signal's reason. */
    signal?: AbortSignal;
    /** Is told the part that is done, which ends at 1. */
    onProgress?: (done: number) => void;
}

export interface Result extends Required<Pixels> {
    data: Uint8ClampedArray<ArrayBuffer>;
    /** The backend that finished the work. */
    backend: "fragment" | "cpu";
    device: string;
    /** Why "auto" took the CPU, or null. */
    fallbackReason: string | null;
    /** The time spent enlarging, without fetching, decoding or compiling shaders. */
    seconds: number;
}

/** The library's own failures. */
export interface SrcnnError extends Error {
    code: "argument" | "memory" | "data" | "limit" | "unavailable" | "device" | "system";
}

/** Enlarges a picture. Node takes only pixels; a browser also decodes files and elements. */
export function upscale(image: Pixels | ImageBitmapSource, options?: Options): Promise<Result>;

/** Makes a PNG file of RGBA pixels. Not in Node. */
export function toPng(image: Pixels, options?: Pick<Options, "signal">): Promise<Blob>;
