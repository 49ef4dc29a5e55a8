// The tasks of tasks.js, as a window has them done by a worker.
/** @import {Options} from "./types.js" */
import { failure } from "./checks.js";

/** @type {Worker | undefined} */
let worker;

/**
 * One at a time. Cancelling ends the worker, which frees the processor in the middle of a band.
 * @param {string} task
 * @param {unknown} image
 * @param {Options} options
 * @returns {Promise<any>}
 */
export function inWorker(task, image, { scale, model, backend, signal, onProgress } = {}) {
    signal?.throwIfAborted();
    worker ??= new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    const ours = worker;
    const finished = new AbortController(), whileWorking = { signal: finished.signal };
    return new Promise((resolve, reject) => {
        /** @param {unknown} reason */
        function abandon(reason) {
            ours.terminate();
            worker = undefined;
            reject(reason);
        }
        signal?.addEventListener("abort", () => abandon(signal.reason), whileWorking);
        ours.addEventListener("error", ({ message = "its script cannot be loaded" }) =>
            abandon(failure("system", `the worker failed: ${message}`)), whileWorking);
        ours.addEventListener("message", ({ data: { progress, result, error } }) => {
            if (error) reject(failure(error.code, error.message));
            else if (result) resolve(result);
            else onProgress?.(progress);
        }, whileWorking);
        ours.postMessage({ task, image, options: { scale, model, backend } });
    }).finally(() => finished.abort());
}
