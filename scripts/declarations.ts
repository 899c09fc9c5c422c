import { readFileSync } from 'node:fs';
import ts from 'typescript';
import type { Plugin } from 'vite';

const LIBRARY = new URL('../src/library/', import.meta.url);

/** Emits `types/` for the library's entry and what its declarations import, which must all be in its folder. */
export function declarations(entry: string): Plugin {
  return {
    name: 'rankboard:declarations',
    generateBundle() {
      const names = new Set([entry]);
      for (const name of names) {
        const fileName = `${name}.ts`;
        const code = readFileSync(new URL(fileName, LIBRARY), 'utf8');
        const { outputText, diagnostics = [] } = ts.transpileDeclaration(code, { fileName, reportDiagnostics: true });
        for (const { messageText } of diagnostics) {
          this.error(`${fileName}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`);
        }
        const source = outputText.replace(/ from ['"](.+)['"];/g, (_, specifier: string) => {
          if (!/^\.\/[\w-]+$/.test(specifier)) this.error(`${fileName} makes the types of ${specifier} public.`);
          names.add(specifier.slice(2));
          // Node's own module resolution needs the extension.
          return ` from '${specifier}.js';`;
        });
        this.emitFile({ type: 'asset', fileName: `types/${name}.d.ts`, source });
      }
    },
  };
}
