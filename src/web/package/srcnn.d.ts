// The part of Emscripten's srcnn.js that library.js uses.
export default function instantiate(settings: { wasmBinary: Uint8Array }): Promise<{
    HEAPU8: Uint8Array;
    ccall(name: string, result: "number", types: string[], values: unknown[]): number;
    ccall(name: string, result: "string", types: string[], values: unknown[]): string;
}>;
