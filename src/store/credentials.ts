import * as v from 'valibot';
import { create } from 'zustand';
import type { Login } from '../sources/address';
import { stored } from './browser-storage';

/** By origin, which has a token or a login, and never both. */
interface Credentials {
  tokens: Record<string, string>;
  logins: Record<string, Login>;
}

const loginSchema = v.object({ user: v.string(), password: v.string() });
const storedTokens = stored('tokens', v.record(v.string(), v.string()), {}, 'sessionStorage');
const storedLogins = stored('logins', v.record(v.string(), loginSchema), {}, 'sessionStorage');

/** They last for the tab, and are kept here as well in case its storage is blocked. */
export const useCredentials = create<Credentials>(() => ({ tokens: {}, logins: {} }));

export function restoreCredentials(): void {
  useCredentials.setState({ tokens: storedTokens.read(), logins: storedLogins.read() });
}

/** A string is a token. Undefined removes what the origin had. */
export function setCredential(origin: string, credential: string | Login | undefined): void {
  const { [origin]: _token, ...tokens } = useCredentials.getState().tokens;
  const { [origin]: _login, ...logins } = useCredentials.getState().logins;
  if (typeof credential === 'string') tokens[origin] = credential.trim();
  else if (credential) logins[origin] = credential;
  useCredentials.setState({ tokens, logins });
  storedTokens.write(tokens);
  storedLogins.write(logins);
}
