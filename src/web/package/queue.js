/** Runs jobs one at a time, in the order given. */
export class Queue {
    /** @type {Promise<unknown>} */
    #last = Promise.resolve();

    /**
     * The signal rejects the promise at once. A job that has begun must also watch it, and stop.
     * @template Value
     * @param {() => Promise<Value>} job
     * @param {AbortSignal} [signal]
     * @returns {Promise<Value>}
     */
    add(job, signal) {
        return new Promise((resolve, reject) => {
            signal?.throwIfAborted();
            const abort = () => reject(signal?.reason);
            signal?.addEventListener("abort", abort);
            this.#last = this.#last
                .then(() => signal?.throwIfAborted())
                .then(job)
                .then(resolve, reject)
                .finally(() => signal?.removeEventListener("abort", abort));
        });
    }
}
