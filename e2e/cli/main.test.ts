import { describe, expect, it } from 'vitest';
import { version } from '../../package.json';
import { rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';

describe.concurrent('rankboard', () => {
  it('prints its version', async () => {
    expect(await rankboard(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
  });

  it.each(['', 'serve', 'check', 'inspect', 'export', 'publish', 'manifest'])(
    'has examples in “%s --help”',
    async (name) => {
      const { status, stdout } = await rankboard([name, '--help'].filter(Boolean));
      expect(status).toBe(0);
      expect(stdout).toMatch(/\nExamples?:\n {2}rankboard /);
    },
  );

  it.each([
    [['inpsect', DEMO], 'inspect'],
    [['exprot', DEMO, '--out', 'a.csv'], 'export'],
    [['chek'], 'check'],
    [['export', DEMO, '--wdie'], '--wide'],
  ])('suggests what mistake %# meant', async (args, meant) => {
    const { status, stderr } = await rankboard(args);
    expect(status).toBe(2);
    expect(stderr).toContain(`Did you mean ${meant}?`);
  });

  it('prints neither colour nor progress into a pipe', async () => {
    const { stdout, stderr } = await rankboard(['check', DEMO], { env: { NO_COLOR: '1' } });
    expect(stdout).toContain('gpu_2');
    expect([stdout.includes('\x1b'), stderr]).toEqual([false, '']);
  });
});
