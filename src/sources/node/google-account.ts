import { GoogleAuth } from 'google-auth-library';
import { messageOf } from '../../format/error-message';
import { TRUST_IT } from '../http/no-reply';
import type { SourceError } from '../source';
import { type Account, accountError, fetchForLibrary, SET_THE_CLOCK } from './account';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const LOG_IN = 'run "gcloud auth application-default login"';

/** Application default credentials: the file that a variable names, then gcloud's, then the machine's service account. */
export function openAccount(): Account {
  const { GOOGLE_APPLICATION_CREDENTIALS: keyFile, CLOUDSDK_AUTH_TOKEN_HOST: tokenHost } = process.env;
  // gcloud lets a variable and a key's file name another token service. This library has Google's built in.
  const fetchImplementation: typeof fetch = (url, init) => {
    const other = tokenHost || (auth.jsonContent as { token_uri?: string } | null)?.token_uri;
    return fetchForLibrary(other && String(url) === TOKEN_URL ? other : url, init);
  };
  const auth = new GoogleAuth({
    scopes: 'https://www.googleapis.com/auth/devstorage.read_write',
    // A bucket needs no project. Without one, the library runs gcloud and asks the metadata service for it.
    projectId: 'unused',
    clientOptions: { transporterOptions: { fetchImplementation } },
  });
  const renewal = keyFile
    ? `Check the file that GOOGLE_APPLICATION_CREDENTIALS names, or unset it and ${LOG_IN}.`
    : `Check that the account may use the bucket, or ${LOG_IN} again.`;
  return {
    async credentials() {
      try {
        return { headers: { Authorization: `Bearer ${await auth.getAccessToken()}` } };
      } catch (error) {
        if (messageOf(error).includes('Could not load the default credentials')) return undefined;
        throw explain(error, keyFile ? renewal : `Sign in again: ${LOG_IN}.`);
      }
    },
    lack: `No Google credentials were found: ${LOG_IN}, or set GOOGLE_APPLICATION_CREDENTIALS.`,
    renewal,
  };
}

function explain(error: unknown, cure: string): SourceError {
  const { config, response } = error as { config?: unknown; response?: { data?: unknown } };
  const said = `${messageOf(error)} ${JSON.stringify(response?.data)}`;
  if (/\biat\b/.test(said))
    return accountError('Google gave no access token, since the time of the request was wrong.', SET_THE_CLOCK);
  if (/expired|revoked|reauth/i.test(said))
    return accountError('The Google credentials have expired, or were revoked.', cure);
  if (/invalid_(grant|client|request)|unauthorized_client/.test(said))
    return accountError('Google refused the credentials: they are wrong, or were deleted.', cure);
  if (config && !response)
    return accountError(
      "Google's token service could not be reached.",
      `Check the connection and HTTPS_PROXY. ${TRUST_IT}`,
    );
  const cause = response
    ? 'Google gave no access token for the credentials.'
    : 'The file of Google credentials is missing, or holds no usable key.';
  return accountError(cause, cure);
}
