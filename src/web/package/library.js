// Drives libsrcnn, through binding.h, on the thread that calls it.
/** @import {Options, Pixels, Result, SrcnnError} from "./types.js" */
import { failure, resultSize } from "./checks.js";
import instantiate from "./srcnn.js";

/**
 * What differs between a browser and Node.
 * @typedef {{read: (url: URL) => Promise<Uint8Array>, pause: () => Promise<unknown>}} Host
 */

/** As in srcnn_status, from 1. */
const CODES = /** @type {const} */ (
    ["argument", "memory", "data", "limit", "unavailable", "device", "system"]);

/** Between bands, progress is told and a cancellation is seen. Thinner ones are mostly margin. */
const BAND_SOURCE_ROWS = 128, BAND_PIXELS = { cpu: 250e3, fragment: 2e6 };

class Library {
    #host;
    #wasm;
    /** @type {Map<string, number>} By backend. Each keeps the networks that it has prepared. */
    #upscalers = new Map();
    /** @type {Map<string, number>} The built-in ones, by name. */
    #models = new Map();

    /** @param {Host} host */
    static async load(host) {
        const wasmBinary = await host.read(new URL("./srcnn.wasm", import.meta.url));
        return new Library(host, await instantiate({ wasmBinary }));
    }

    /**
     * @param {Host} host
     * @param {Awaited<ReturnType<typeof instantiate>>} wasm
     */
    constructor(host, wasm) {
        this.#host = host;
        this.#wasm = wasm;
    }

    /**
     * One at a time.
     * @param {Required<Pixels>} source
     * @param {Options} options
     * @returns {Promise<Result>}
     */
    async upscale(source, options) {
        const { model = "srcnn", backend = "auto" } = options;
        const upscaler = this.#kept(this.#upscalers, "web_open", String(backend));
        const isOwn = typeof model !== "string";
        const began = this.#backend(upscaler);
        let parsed = 0, pixels = 0, stream = 0, hasLostGpu = false;
        try {
            parsed = isOwn ? this.#parse(model)
                : this.#kept(this.#models, "web_model_builtin", model);
            const { scale = this.#call("srcnn_model_scale", parsed) } = options;
            const shape = { ...resultSize(source, { scale }), channels: source.channels };
            pixels = this.#copyIn(source.data);
            stream = await this.#begin(upscaler, parsed, pixels, source.width, source.height,
                source.channels, shape.width, shape.height);
            return await this.#read(upscaler, stream, shape, { ...options, scale });
        } catch (error) {
            hasLostGpu = /** @type {SrcnnError} */ (error)?.code === "device";
            throw error;
        } finally {
            this.#call("srcnn_end", stream);
            this.#call("free", pixels);
            if (isOwn) this.#call("srcnn_model_free", parsed);
            // A context may be lost for a while only, so the next picture tries for another.
            if (hasLostGpu || this.#backend(upscaler) !== began) {
                this.#call("srcnn_close", upscaler);
                this.#upscalers.delete(backend);
            }
        }
    }

    /**
     * @param {number} upscaler
     * @param {number} stream
     * @param {Omit<Required<Pixels>, "data">} shape
     * @param {Options & {scale: number}} options
     * @returns {Promise<Result>}
     */
    async #read(upscaler, stream, shape, { scale, signal, onProgress }) {
        const { width, height, channels } = shape, stride = width * channels;
        const leastRows = Math.round(BAND_SOURCE_ROWS * scale);
        const times = Math.floor(BAND_PIXELS[this.#backend(upscaler)] / width / leastRows);
        const bandRows = Math.min(height, leastRows * Math.max(1, times));
        const data = new Uint8ClampedArray(stride * height);
        const band = this.#allocate(stride * bandRows);
        let seconds = this.#call("web_compile_seconds", upscaler);
        try {
            for (let y = 0; y < height; y += bandRows) {
                await this.#host.pause();
                signal?.throwIfAborted();
                const rows = Math.min(bandRows, height - y), start = performance.now();
                this.#must("web_read", stream, band, width, rows, channels);
                data.set(this.#wasm.HEAPU8.subarray(band, band + stride * rows), stride * y);
                seconds += (performance.now() - start) / 1000;
                onProgress?.((y + rows) / height);
            }
        } finally {
            this.#call("free", band);
        }
        return {
            ...shape,
            data,
            backend: this.#backend(upscaler),
            device: this.#text("web_device", upscaler),
            fallbackReason: this.#text("web_fallback_reason", upscaler) || null,
            seconds: seconds - this.#call("web_compile_seconds", upscaler),
        };
    }

    /** @param {number} upscaler */
    #backend(upscaler) {
        return /** @type {Result["backend"]} */ (this.#text("web_backend", upscaler));
    }

    /**
     * Only the library knows which of a model's files a request needs.
     * @param {number[]} request
     */
    async #begin(...request) {
        for (;;) {
            const stream = this.#call("web_begin", ...request);
            if (stream) return stream;
            const name = this.#text("web_take_wanted_file");
            if (!name) throw this.#lastError();
            const bytes = await this.#host.read(new URL(`./models/${name}`, import.meta.url));
            this.#call("web_supply_file", name, this.#copyIn(bytes), bytes.length);
        }
    }

    /** @param {Uint8Array} file */
    #parse(file) {
        if (!ArrayBuffer.isView(file))
            throw failure("argument", "the model must be a name, or a Uint8Array of a file");
        const bytes = this.#copyIn(file);
        try {
            return this.#must("web_model_parse", bytes, file.length);
        } finally {
            this.#call("free", bytes);
        }
    }

    /**
     * @param {Map<string, number>} kept
     * @param {string} maker
     * @param {string} name
     */
    #kept(kept, maker, name) {
        const made = kept.get(name) ?? this.#must(maker, name);
        kept.set(name, made);
        return made;
    }

    /** @param {number} size */
    #allocate(size) {
        const address = this.#call("malloc", size);
        if (!address) throw failure("memory", "out of memory");
        return address;
    }

    /** @param {Pixels["data"]} bytes */
    #copyIn(bytes) {
        const address = this.#allocate(bytes.length);
        this.#wasm.HEAPU8.set(bytes, address);
        return address;
    }

    #lastError() {
        return failure(CODES[this.#call("web_error_status") - 1], this.#text("web_error_message"));
    }

    /**
     * Throws if the function fails.
     * @param {string} name
     * @param {(number | string)[]} values
     */
    #must(name, ...values) {
        const result = this.#call(name, ...values);
        if (!result) throw this.#lastError();
        return result;
    }

    /**
     * @param {string} name
     * @param {(number | string)[]} values
     */
    #call(name, ...values) {
        return this.#wasm.ccall(name, "number", values.map((value) => typeof value), values);
    }

    /**
     * @param {string} name
     * @param {number[]} values
     */
    #text(name, ...values) {
        return this.#wasm.ccall(name, "string", values.map((value) => typeof value), values);
    }
}

/**
 * A function that enlarges, and loads the library when it is first called.
 * @param {Host} host
 * @returns {Library["upscale"]}
 */
export function upscalerOn(host) {
    /** @type {Library | undefined} */
    let library;
    return async (source, options) => {
        library ??= await Library.load(host);
        return library.upscale(source, options);
    };
}
