import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    {
        languageOptions: { sourceType: "script", globals: globals.browser },
        rules: {
            eqeqeq: "error",
            "no-shadow": "error",
            "prefer-const": "error",
            strict: ["error", "global"],
        },
    },
    { files: ["src/web/*/*.js"], languageOptions: { sourceType: "module" } },
];
