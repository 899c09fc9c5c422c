/** Whether this page is one HTML file that holds its own data. */
export const IS_SNAPSHOT = import.meta.env.MODE === 'snapshot';

/** The logdir that a folder written by `rankboard publish` opens. */
export const publishedLogdir = (): string | undefined =>
  document.querySelector<HTMLMetaElement>('meta[name="rankboard-logdir"]')?.content;
