import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { NODE, packageFiles } from '../../scripts/wheel/package-files';

/** Lays out in `folder` what the wheel would install, without the seconds that packing takes. Gives the variables that import it. */
export function unpackedPackage(folder: string): { PYTHONPATH: string } {
  for (const [name, file] of packageFiles()) {
    const target = path.join(folder, name);
    mkdirSync(path.dirname(target), { recursive: true });
    if (file === NODE) symlinkSync(file, target);
    else cpSync(file, target);
  }
  return { PYTHONPATH: folder };
}
