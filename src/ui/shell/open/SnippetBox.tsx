import { type ReactElement, useState } from 'react';
import type { Snippet } from '../../../sources/source';
import { notify } from '../../../store/store';
import { Button } from '../../controls/Button';
import { copyText } from '../../controls/download';
import { Segmented } from '../../controls/fields';

/** Text to paste, with a choice of server where each has its own. */
export function SnippetBox({ snippet }: { snippet: Snippet }): ReactElement {
  const texts = typeof snippet === 'string' ? { '': snippet } : snippet;
  const servers = Object.keys(texts);
  const [chosen, setChosen] = useState('');
  const server = servers.includes(chosen) ? chosen : servers[0];
  const copy = async (): Promise<void> =>
    notify('info', (await copyText(texts[server])) ? 'Copied.' : 'The browser refused: select the text and copy it.');
  const copyButton = <Button onClick={() => void copy()}>Copy</Button>;
  if (servers.length === 1) {
    return (
      <div className="row">
        <pre className="snippet grow">{texts[server]}</pre>
        {copyButton}
      </div>
    );
  }
  return (
    <>
      <div className="row wrap">
        <Segmented label="Server" value={server} options={servers.map((name) => [name, name])} onChange={setChosen} />
        {copyButton}
      </div>
      <pre className="snippet lines" role="group" aria-label={`Rule for ${server}`} tabIndex={0}>
        {texts[server]}
      </pre>
    </>
  );
}
