// Loaded into a command, to say at its end how large it grew.
import { existsSync, readFileSync, writeSync } from 'node:fs';
import process from 'node:process';

const STATUS = '/proc/self/status';

process.on('exit', () => {
  // On Linux, `maxRSS` starts at the size of the process that spawned this one.
  const kilobytes = existsSync(STATUS)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))[1]
    : process.resourceUsage().maxRSS;
  writeSync(2, `Peak: ${1024 * kilobytes} bytes\n`);
});
