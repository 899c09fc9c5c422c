import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { type Account, accountError } from './account';

const LOG_IN = 'Run "hf auth login" again.';

/** The token that `hf auth login` saves. */
export function openAccount(): Account {
  const { HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || path.join(XDG_CACHE_HOME || '~/.cache', 'huggingface');
  const file = (HF_TOKEN_PATH || path.join(home, 'token')).replace(/^~(?=[/\\])/, homedir);
  return {
    async credentials() {
      const token = (await readFile(file, 'utf8').catch(() => '')).trim();
      if (/[^!-~]/.test(token)) throw accountError(`${file} holds something other than a token.`, LOG_IN);
      return token ? { headers: { Authorization: `Bearer ${token}` } } : undefined;
    },
    lack: 'No Hugging Face token was found: run "hf auth login", or set HF_TOKEN.',
    renewal: `Check the name, and that a gated repository's terms are accepted. If so, the saved token is at fault. ${LOG_IN}`,
  };
}
