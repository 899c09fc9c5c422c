import { type ComponentProps, type ReactElement, type ReactNode, useState } from 'react';
import type { Failure } from '../../../sources/source';
import { useCredentials } from '../../../store/credentials';
import { markOpen, signIn, signOut } from '../../../store/opening';
import { Button } from '../../controls/Button';
import { type Options, Segmented } from '../../controls/fields';

type Way = 'token' | 'login';

const WAYS: Options<Way> = [
  ['token', 'Token'],
  ['login', 'User and password'],
];

/** Asks for what a host wants before it lets the page read. */
export function SignInForm({ token, login }: Required<Pick<Failure, 'token'>> & Pick<Failure, 'login'>): ReactElement {
  const held = useCredentials(({ logins }) => logins[token.origin]?.user);
  const [way, setWay] = useState<Way>(login === 'asked' || (login && held !== undefined) ? 'login' : 'token');
  const [user, setUser] = useState(held ?? '');
  const [secret, setSecret] = useState('');
  const isLogin = way === 'login';
  const label = isLogin ? 'Password' : token.label;
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        markOpen();
        signIn(token.origin, isLogin ? { user: user.trim(), password: secret } : secret);
      }}
    >
      {login && <Segmented<Way> label="Sign in with" value={way} options={WAYS} onChange={setWay} />}
      <div className="row wrap sign-in">
        {isLogin && (
          <input
            type="text"
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            aria-label="User"
            placeholder="User"
            required
            value={user}
            onChange={(event) => setUser(event.target.value)}
          />
        )}
        <input
          type="password"
          autoComplete="off"
          aria-label={label}
          placeholder={label}
          required={!isLogin}
          value={secret}
          onChange={(event) => setSecret(event.target.value)}
        />
        <Button type="submit">{isLogin ? 'Sign in' : 'Use token'}</Button>
      </div>
      <p className="small muted">It is sent only to {token.origin}, lasts for this tab, and never enters a link.</p>
    </form>
  );
}

/** Asks for the keys that requests to a bucket are signed with. */
export function KeysForm({ origin }: { origin: string }): ReactElement {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        const [accessKeyId, secretAccessKey, sessionToken] = [...fields.values()].map((text) => String(text).trim());
        markOpen();
        signIn(origin, { accessKeyId, secretAccessKey, sessionToken: sessionToken || undefined });
      }}
    >
      <div className="row wrap sign-in">
        <input type="text" autoCapitalize="none" spellCheck={false} required {...keyField('Access key ID')} />
        <input type="password" required {...keyField('Secret access key')} />
        <input type="password" {...keyField('Session token')} />
        <Button type="submit">Use keys</Button>
      </div>
      <p className="small muted">They sign requests only to {origin}, last for this tab, and never enter a link.</p>
    </form>
  );
}

function keyField(label: string): ComponentProps<'input'> {
  return { name: label, 'aria-label': label, placeholder: label, autoComplete: 'off' };
}

/** The tokens, passwords and keys that this tab holds, or the one for `origin`, each with the way to remove it. */
export function HeldCredentials({ origin: only }: { origin?: string }): ReactNode {
  const { tokens, logins, keys } = useCredentials();
  const held = [
    ...Object.keys(tokens).map((origin) => ({ origin, what: 'Token' })),
    ...Object.keys(logins).map((origin) => ({ origin, what: 'Password' })),
    ...Object.keys(keys).map((origin) => ({ origin, what: 'Keys' })),
  ];
  return held
    .filter(({ origin }) => origin === (only ?? origin))
    .map(({ origin, what }) => (
      <div key={origin} className="row small">
        <span className="grow clip muted" title={origin}>
          {what} for {origin.replace(/^https:\/\//, '')}
        </span>
        <button
          type="button"
          className="link"
          aria-label={`Remove the ${what.toLowerCase()} for ${origin}`}
          onClick={() => signOut(origin)}
        >
          Remove
        </button>
      </div>
    ));
}
