/** A wheel's platform tag, taken from what the Node program inside it needs, and not from the machine that packs it. */

const ARCHITECTURES: Record<string, Record<string, string>> = {
  linux: { x64: 'x86_64', arm64: 'aarch64', ppc64: 'ppc64le', s390x: 's390x' },
  darwin: { x64: 'x86_64', arm64: 'arm64' },
  win32: { x64: 'amd64', arm64: 'arm64' },
};

export function platformTagOf(program: Buffer, platform: string, arch: string): string {
  const name = ARCHITECTURES[platform]?.[arch];
  if (!name) throw new Error(`No wheel can be built for ${platform} on ${arch}.`);
  if (platform === 'win32') return `win_${name}`;
  if (platform === 'darwin') return `macosx_${oldestMacOs(program, arch)}_${name}`;
  const glibc = neededGlibc(program);
  // Node for musl needs a C++ library that `musllinux` does not promise.
  return glibc > 0 ? `manylinux_2_${glibc}_${name}` : `linux_${name}`;
}

/** The minor number of the newest symbol version that an ELF file names. */
function neededGlibc(program: Buffer): number {
  const MARK = '\0GLIBC_2.';
  let newest = 0;
  for (let at = program.indexOf(MARK); at >= 0; at = program.indexOf(MARK, at + 1))
    newest = Math.max(newest, parseInt(program.toString('latin1', at + MARK.length, at + MARK.length + 3)) || 0);
  return newest;
}

const UNIVERSAL = 0xcafebabe;
const CPU_TYPES: Record<string, number> = { x64: 0x01000007, arm64: 0x0100000c };
/** Where the version lies in LC_BUILD_VERSION and in LC_VERSION_MIN_MACOSX. */
const VERSION_OFFSETS: Record<number, number> = { 0x32: 12, 0x24: 8 };

function oldestMacOs(program: Buffer, arch: string): string {
  if (program.readUInt32BE(0) === UNIVERSAL) {
    let entry = 8;
    while (program.readUInt32BE(entry) !== CPU_TYPES[arch]) entry += 20;
    return oldestMacOs(program.subarray(program.readUInt32BE(entry + 8)), arch);
  }
  for (let left = program.readUInt32LE(16), at = 32; left > 0; left--, at += program.readUInt32LE(at + 4)) {
    const offset = VERSION_OFFSETS[program.readUInt32LE(at)];
    if (!offset) continue;
    const [major, minor] = [program.readUInt16LE(at + offset + 2), program[at + offset + 1]];
    // From macOS 11 on, pip knows only major versions.
    return major < 11 ? `${major}_${minor}` : `${major + Math.sign(minor)}_0`;
  }
  throw new Error('This Node does not say which macOS it needs.');
}
