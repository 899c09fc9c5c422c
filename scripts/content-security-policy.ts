import { createHash } from 'node:crypto';
import type { Plugin } from 'vite';

const INLINE_SCRIPT = /<script(?![^>]*\bsrc=)[^>]*>([\s\S]*?)<\/script>/g;

function policyFor(html: string, isSnapshot: boolean): string {
  const hashes = [...html.matchAll(INLINE_SCRIPT)].map(
    ([, code]) => `'sha256-${createHash('sha256').update(code).digest('base64')}'`,
  );
  return [
    "default-src 'none'",
    `script-src ${isSnapshot ? hashes.join(' ') : "'self'"}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' blob: data:",
    'media-src blob:',
    "worker-src 'self' blob:",
    // The user names the host.
    'connect-src *',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
}

/** Runs last, so that it hashes the snapshot's scripts as they are finally inlined. */
export function contentSecurityPolicy(isSnapshot: boolean): Plugin {
  return {
    name: 'content-security-policy',
    apply: 'build',
    enforce: 'post',
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const page = bundle['index.html'];
        if (page?.type !== 'asset') return;
        const html = String(page.source);
        const meta = `<meta http-equiv="Content-Security-Policy" content="${policyFor(html, isSnapshot)}" />`;
        const source = html.replace(/<meta charset[^>]*>/, (charset) => `${charset}\n    ${meta}`);
        if (isSnapshot) {
          delete bundle['index.html'];
          const end = source.lastIndexOf('</body>');
          const marked = `${source.slice(0, end)}<!--rankboard-snapshot-->${source.slice(end)}`;
          this.emitFile({ type: 'asset', fileName: 'snapshot.html', source: marked });
        } else {
          page.source = source;
        }
      },
    },
  };
}
