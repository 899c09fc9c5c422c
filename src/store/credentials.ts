import * as v from 'valibot';
import { create } from 'zustand';
import type { Login, S3Keys } from '../sources/address';
import { stored } from './browser-storage';

/** By origin, which has only one of the three. */
interface Credentials {
  tokens: Record<string, string>;
  logins: Record<string, Login>;
  keys: Record<string, S3Keys>;
}

/** A string is a token. */
export type Credential = string | Login | S3Keys;

const loginSchema = v.object({ user: v.string(), password: v.string() });
const keysSchema = v.object({
  accessKeyId: v.string(),
  secretAccessKey: v.string(),
  sessionToken: v.optional(v.string()),
});
const storedTokens = stored('tokens', v.record(v.string(), v.string()), {}, 'sessionStorage');
const storedLogins = stored('logins', v.record(v.string(), loginSchema), {}, 'sessionStorage');
const storedKeys = stored('keys', v.record(v.string(), keysSchema), {}, 'sessionStorage');

/** They last for the tab, and are kept here as well in case its storage is blocked. */
export const useCredentials = create<Credentials>(() => ({ tokens: {}, logins: {}, keys: {} }));

export function restoreCredentials(): void {
  useCredentials.setState({ tokens: storedTokens.read(), logins: storedLogins.read(), keys: storedKeys.read() });
}

/** Undefined removes what the origin had. */
export function setCredential(origin: string, credential: Credential | undefined): void {
  const { [origin]: _token, ...tokens } = useCredentials.getState().tokens;
  const { [origin]: _login, ...logins } = useCredentials.getState().logins;
  const { [origin]: _keys, ...keys } = useCredentials.getState().keys;
  if (typeof credential === 'string') tokens[origin] = credential.trim();
  else if (credential && 'user' in credential) logins[origin] = credential;
  else if (credential) keys[origin] = credential;
  useCredentials.setState({ tokens, logins, keys });
  storedTokens.write(tokens);
  storedLogins.write(logins);
  storedKeys.write(keys);
}
