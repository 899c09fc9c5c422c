// `npm test`: every check in turn, and at the end what was skipped, which would otherwise have scrolled away.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** The commands of one stage run side by side, since each uses one core. */
const STAGES = [['npm run -s build && npm run -s types', 'npm run -s lint'], ['vitest run'], ['playwright test']];

const folder = mkdtempSync(path.join(tmpdir(), 'rankboard-skipped-'));
const skips = path.join(folder, 'skipped.txt');
writeFileSync(skips, '');

async function passes(command: string): Promise<boolean> {
  const startMs = performance.now();
  const env = { ...process.env, RANKBOARD_SKIPS: skips };
  const [status] = await once(spawn(command, { shell: true, stdio: 'inherit', env }), 'close');
  console.log(
    `${status === 0 ? 'Passed' : 'FAILED'} in ${Math.round((performance.now() - startMs) / 1000)} s: ${command}`,
  );
  return status === 0;
}

for (const stage of STAGES) {
  if ((await Promise.all(stage.map(passes))).every(Boolean)) continue;
  process.exitCode = 1;
  break;
}
const skipped = [...new Set(readFileSync(skips, 'utf8').split('\n'))].filter(Boolean).sort();
rmSync(folder, { recursive: true });
if (skipped.length > 0) console.log(`\nSkipped, for want of:\n${skipped.map((line) => `- ${line}`).join('\n')}`);
else if (!process.exitCode) console.log('\nNothing was skipped.');
