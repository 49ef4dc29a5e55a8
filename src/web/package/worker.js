// Does the tasks that a window sends it through remote.js.
import { tasks } from "./tasks.js";

/** @param {MessageEvent<{task: keyof tasks, image: any, options: object}>} event */
onmessage = async ({ data: { task, image, options } }) => {
    /** @type {(progress: number) => void} */
    const onProgress = (progress) => postMessage({ progress });
    try {
        const result = await tasks[task](image, { ...options, onProgress });
        postMessage({ result }, { transfer: "data" in result ? [result.data.buffer] : [] });
    } catch (error) {
        // Cloning an error would drop its code.
        const { code, message } = /** @type {import("./types.js").SrcnnError} */ (error);
        postMessage({ error: { code: typeof code === "string" ? code : "system", message } });
    }
};
