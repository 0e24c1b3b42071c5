// TypeScript's compiler, for the tests of the npm package's types.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

import ts from "typescript";

const options = {
  strict: true,
  checkJs: true,
  allowJs: true,
  skipLibCheck: true,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2022.d.ts"],
  typeRoots: [fileURLToPath(new URL("../node_modules/@types", import.meta.url))],
};

/** @param {string[]} files */
export function typeErrors(files) {
  const program = ts.createProgram(files, { ...options, types: ["node"], noEmit: true });
  return ts.getPreEmitDiagnostics(program).map(({ file, messageText }) => {
    return `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
  });
}

/** A type, taken as the union of all its alternatives. */
class Shape {
  /** @param {ts.TypeChecker} checker @param {ts.Type[]} types */
  constructor(checker, types) {
    this.checker = checker;
    this.types = types.flatMap((type) => (type.isUnion() ? type.types : [type]));
  }

  get #properties() {
    const objects = ts.TypeFlags.Object | ts.TypeFlags.Intersection;
    return this.types.flatMap((type) => (type.flags & objects ? type.getProperties() : []));
  }

  get fields() {
    return new Set(this.#properties.map(({ name }) => name));
  }

  get literals() {
    return new Set(this.types.flatMap((type) => (type.isStringLiteral() ? [type.value] : [])));
  }

  /** @param {string | number} name of a field, or a place in a tuple */
  at(name) {
    const found = this.#properties.filter((field) => field.name === String(name));
    assert.ok(found.length, `the types have no ${name}`);
    return new Shape(this.checker, found.map((field) => this.checker.getTypeOfSymbol(field)));
  }

  get element() {
    return new Shape(this.checker, this.types.flatMap((type) => type.getNumberIndexType() ?? []));
  }
}

/**
 * The types that a file exports, by name.
 * @param {string} file which imports nothing
 */
export function exportedTypes(file) {
  const program = ts.createProgram([file], { ...options, types: [] });
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  assert.ok(module);
  return Object.fromEntries(
    checker.getExportsOfModule(module).map((symbol) => {
      const isValue = symbol.flags & ts.SymbolFlags.Variable;
      const type = checker[isValue ? "getTypeOfSymbol" : "getDeclaredTypeOfSymbol"](symbol);
      return [symbol.name, new Shape(checker, [type])];
    }),
  );
}
