/**
 * Whatever bundles other people's code carries their notices. Vite's own list leaves out workers, which are builds
 * of their own, and cannot go inside a one-file page.
 */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Plugin, Rolldown } from 'vite';

const PACKAGE_FOLDER = /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;
const HEADING =
  '# Other people’s code in Rankboard\n\nThis build is made with the packages below, each under its own terms.\n';

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** `main` writes the notices, and `worker` adds the packages of each worker that the build starts. */
export function notices(place: 'beside' | 'in-page'): { main: Plugin; worker(): Plugin[] } {
  const folders = new Set<string>();
  function collect(build: Rolldown.PluginContext): void {
    for (const id of build.getModuleIds()) {
      const folder = PACKAGE_FOLDER.exec(id.replaceAll('\\', '/'))?.[1];
      if (folder) folders.add(folder);
    }
  }
  return {
    worker: () => [
      {
        name: 'worker-notices',
        buildEnd() {
          collect(this);
        },
      },
    ],
    main: {
      name: 'notices',
      apply: 'build',
      enforce: 'post',
      generateBundle(_, bundle) {
        collect(this);
        const text = noticesOf([...folders]);
        const page = bundle['index.html'];
        if (place === 'beside') this.emitFile({ type: 'asset', fileName: 'licenses.md', source: text });
        else if (page.type === 'asset') {
          const comment = `<!--\n${text.replaceAll('<', '‹').replaceAll('>', '›')}-->\n`;
          page.source = String(page.source).replace('</head>', (end) => comment + end);
        }
      },
    },
  };
}

/** Packages with the same words share them, since every snapshot carries this. */
function noticesOf(folders: string[]): string {
  const titlesOfTerms = new Map<string, Set<string>>();
  for (const folder of folders.sort()) {
    const manifest: Manifest = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const terms = termsOf(folder, manifest);
    titlesOfTerms.set(terms, (titlesOfTerms.get(terms) ?? new Set()).add(`## ${manifest.name} ${manifest.version}`));
  }
  const sections = [...titlesOfTerms].map(
    ([terms, titles]) => `${[...titles].join('\n')}\n\n${terms.replace(/^(?=.)/gm, '    ')}\n`,
  );
  return [HEADING, ...sections].join('\n');
}

function termsOf(folder: string, { name, license, author }: Manifest): string {
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length > 0) return files.map((file) => readFileSync(path.join(folder, file), 'utf8').trim()).join('\n\n');
  if (!license) throw new Error(`${name} is bundled, but states no licence.`);
  const by = typeof author === 'object' ? author.name : author;
  return `Its makers publish it under ${license}, and with no text of their own.${by ? ` Author: ${by}.` : ''}`;
}
