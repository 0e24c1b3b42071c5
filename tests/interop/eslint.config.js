// For all the project's JavaScript and TypeScript; `./dev lint` runs it from the top folder.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig({
  files: ["**/*.{js,mjs,cjs,ts}"],
  ignores: ["**/eslint.config.js"],
  extends: [js.configs.recommended, ts.configs.recommendedTypeChecked],
  languageOptions: {
    parserOptions: { project: "tests/interop/tsconfig.json", tsconfigRootDir: process.cwd() },
  },
  rules: {
    eqeqeq: "error",
    "max-len": ["error", 100],
    // tsc does this, and knows Node's globals.
    "no-undef": "off",
    "@typescript-eslint/no-floating-promises": [
      "error",
      { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
    ],
  },
});
