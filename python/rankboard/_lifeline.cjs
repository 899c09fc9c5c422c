// Python holds the other end of standard input, and the system closes it however Python ends.
/* global process, setTimeout */
const GRACE_MS = 3000;

process.stdin.on('error', () => {});
process.stdin.on('close', () => {
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), GRACE_MS);
  process.kill(process.pid, 'SIGTERM');
});
process.stdin.resume().unref();
