import { expect, it } from 'vitest';
import { platformTagOf } from '../../scripts/wheel/platform-tag';

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** A header, a command of another kind, and the one that holds the version. */
const machO = (...command) => words(0xfeedfacf, 0, 0, 2, 2, 0, 0, 0, 0x1b, 12, 0, ...command);
const builtFor = (major, minor) => machO(0x32, 24, 1, (major << 16) | (minor << 8), 0, 0);

it('takes the newest glibc that the program names', () => {
  const program = Buffer.from('\0GLIBC_2.2.5\0GLIBC_2.28\0GLIBCXX_3.4.30\0GLIBC_2.9\0GLIBC_PRIVATE\0');
  expect(platformTagOf(program, 'linux', 'arm64')).toBe('manylinux_2_28_aarch64');
  expect(platformTagOf(Buffer.from('\0libc.musl-x86_64.so.1\0'), 'linux', 'x64')).toBe('linux_x86_64');
});

it('promises no older macOS than the program runs on', () => {
  expect(platformTagOf(builtFor(11, 0), 'darwin', 'arm64')).toBe('macosx_11_0_arm64');
  expect(platformTagOf(builtFor(13, 5), 'darwin', 'arm64')).toBe('macosx_14_0_arm64');
  const old = machO(0x24, 16, 0x0a0f00, 0);
  const table = words(0xcafebabe, 2, 0x01000007, 0, 48, 0, 0, 0x0100000c, 0, 48 + old.length, 0, 0).swap32();
  const universal = Buffer.concat([table, old, builtFor(11, 0)]);
  expect(platformTagOf(universal, 'darwin', 'x64')).toBe('macosx_10_15_x86_64');
  expect(platformTagOf(universal, 'darwin', 'arm64')).toBe('macosx_11_0_arm64');
});

it('names Windows, and refuses a platform that it cannot name', () => {
  expect(platformTagOf(Buffer.alloc(0), 'win32', 'x64')).toBe('win_amd64');
  expect(() => platformTagOf(Buffer.alloc(0), 'aix', 'ppc64')).toThrow('No wheel can be built for aix');
});
