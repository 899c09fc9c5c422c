import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { FetchHttpHandler } from '@smithy/fetch-http-handler';
import { messageOf } from '../../format/error-message';
import { TRUST_IT } from '../http/no-reply';
import type { SourceError } from '../source';
import { type Account, accountError, fetchForLibrary, SET_THE_CLOCK } from './account';

/** The standard chain: variables, a profile (keys, a role, SSO, a process), a web identity, a container, an instance. */
export function openAccount(): Account {
  // The library is bundled, so what its later releases will need is nothing that a user could act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { AWS_PROFILE: profile, AWS_ACCESS_KEY_ID: hasVariables } = process.env;
  const requestHandler = new FetchHttpHandler({ customFetch: fetchForLibrary });
  const provider = defaultProvider({ ignoreCache: true, clientConfig: { requestHandler } });
  const where = profile ? `the profile “${profile}”` : "the default profile, or of this machine's role";
  return {
    async credentials() {
      try {
        const { accessKeyId, secretAccessKey, sessionToken } = await provider();
        return { keys: { accessKeyId, secretAccessKey, sessionToken } };
      } catch (error) {
        if (messageOf(error).includes('from any providers')) return undefined;
        throw explain(error as Error, profile);
      }
    },
    lack: profile
      ? `The AWS profile “${profile}” gave no credentials: check it with "aws configure list".`
      : 'No AWS credentials were found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or run "aws configure".',
    renewal:
      hasVariables && !profile
        ? 'Correct or renew AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.'
        : `Correct or renew the credentials of ${where}.`,
  };
}

function explain({ name, message }: Error, profile: string | undefined): SourceError {
  const said = `${name}: ${message}`;
  const ofProfile = profile ? ` --profile ${profile}` : '';
  const login = /aws sso login|SSO|Unauthorized/.test(said) ? 'aws sso login' : /aws login/.exec(said)?.[0];
  if (/Signature expired|not yet current|Skewed/.test(said))
    return accountError('AWS gave no credentials, since the time of the request was wrong.', SET_THE_CLOCK);
  if (/fetch failed|^TimeoutError/.test(said)) {
    const cause = 'The service that gives AWS credentials could not be reached.';
    return accountError(cause, `Check the connection, HTTPS_PROXY and AWS_ENDPOINT_URL. ${TRUST_IT}`);
  }
  if (login) return accountError('The AWS session has expired, or was never begun.', `Run "${login}${ofProfile}".`);
  if (/multi-factor/.test(said)) {
    const cure = `Use the variables that "aws configure export-credentials --format env${ofProfile}" prints.`;
    return accountError('The AWS profile needs a one-time code, which only the AWS command asks for.', cure);
  }
  const code = /^(?!CredentialsProviderError$|Error$)[A-Za-z]{1,40}$/.test(name) ? ` (${name})` : '';
  const state = /expired/i.test(said) ? 'have expired' : 'could not be had';
  const cure = `See what "aws sts get-caller-identity${ofProfile}" says of them.`;
  return accountError(`The AWS credentials ${state}${code}.`, cure);
}
