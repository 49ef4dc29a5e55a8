// Times one network for web.py, and prints both speeds in millions of result pixels a second.
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";
import { upscale } from "srcnn";

const { model, graph, scale, cell, margin, colours } = JSON.parse(process.argv[2]);
const SOURCE = { width: 480, height: 270 };
/** Of the peer's output. Tiles can keep the maps in the cache. */
const TILES = [[32, 32], [64, 64], [128, 128], [480, 32], [480, 270]];

/** Seconds of processor time for the best of several runs. The first let the compiler catch up. */
async function fastest(run, repeats) {
    let least = Infinity;
    for (let i = 0; i < repeats; i++) {
        const start = process.cpuUsage();
        await run();
        const { user, system } = process.cpuUsage(start);
        least = Math.min(least, (user + system) / 1e6);
    }
    return least;
}

async function ourSpeed() {
    const data = new Uint8Array(4 * SOURCE.width * SOURCE.height)
        .map((_, index) => (index % 4 === 3 ? 255 : 256 * Math.random()));
    const options = { scale, model: readFileSync(model), backend: "cpu" };
    const seconds = await fastest(() => upscale({ ...SOURCE, data }, options), 5);
    return (SOURCE.width * SOURCE.height * scale ** 2) / 1e6 / seconds;
}

async function theirSpeed() {
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(readFileSync(graph), {
        executionProviders: ["wasm"], graphOptimizationLevel: "all",
    });
    let most = 0;
    for (const [width, height] of TILES) {
        const shape = [1, colours, height + margin, width + margin];
        const samples = new Float32Array(colours * shape[2] * shape[3]).map(Math.random);
        const feed = { input: new ort.Tensor("float32", samples, shape) };
        const count = Math.ceil(30000 / (width * height)); // enough for the clock
        const seconds = await fastest(async () => {
            for (let i = 0; i < count; i++) await session.run(feed);
        }, 5);
        most = Math.max(most, (count * width * height * cell ** 2) / 1e6 / seconds);
    }
    return most;
}

console.log(JSON.stringify({ ours: await ourSpeed(), theirs: await theirSpeed() }));
