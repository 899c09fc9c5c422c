import { X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { formatCount } from '../../../analysis/format-number';
import type { Mention, Mentions } from '../../../analysis/graph/look-up';
import type { GraphQuery } from '../../../protocol/graphs';
import { ask } from '../../../store/connection';
import { IconButton } from '../../controls/Button';
import { useQuery } from '../../hooks/use-query';

interface SideProps {
  query: GraphQuery;
  onChoose(mention: Mention): void;
  onClose(): void;
}

function Side(props: { label: string; heading: string; onClose(): void; children: ReactNode }): ReactElement {
  return (
    <section className="graph-side small" aria-label={props.label}>
      <div className="row">
        <h4 className="grow clip" aria-live="polite">
          {props.heading}
        </h4>
        <IconButton icon={X} label={`Close the ${props.label.toLowerCase()}`} onClick={props.onClose} />
      </div>
      {props.children}
    </section>
  );
}

function MentionList({
  label,
  mentions,
  onChoose,
}: { label: string; mentions: Mentions } & Pick<SideProps, 'onChoose'>): ReactElement {
  const more = mentions.total - mentions.shown.length;
  return (
    <ul aria-label={label}>
      {mentions.shown.map((mention, at) => (
        <li key={at}>
          <button type="button" title={mention.id} onClick={() => onChoose(mention)}>
            <span className="clip">
              {mention.title} <span className="muted">{mention.detail}</span>
            </span>
            <span className="clip-start muted">
              <bdi>{mention.note}</bdi>
            </span>
          </button>
        </li>
      ))}
      {more > 0 && <li className="muted">And {formatCount(more)} more.</li>}
    </ul>
  );
}

export function Matches({ query, text, onChoose, onClose }: SideProps & { text: string }): ReactElement {
  const { reply, error } = useQuery({ ...query, text }, (args, signal) => ask('graphSearch', args, signal), {
    isFixed: true,
  });
  const heading = reply ? `${formatCount(reply.total)} ${reply.total === 1 ? 'match' : 'matches'}` : 'Searching…';
  return (
    <Side label="Matches" heading={error ?? heading} onClose={onClose}>
      {reply && <MentionList label="Matches" mentions={reply} onChoose={onChoose} />}
    </Side>
  );
}

export function Details({ query, name, onChoose, onClose }: SideProps & { name: string }): ReactElement {
  const { reply, error } = useQuery({ ...query, name }, (args, signal) => ask('graphDetails', args, signal), {
    isFixed: true,
  });
  if (!reply) {
    return (
      <Side label="Details" heading={reply === null ? 'Not in this graph' : (error ?? 'Reading…')} onClose={onClose}>
        <p className="muted">{name}</p>
      </Side>
    );
  }
  return (
    <Side label="Details" heading={reply.title} onClose={onClose}>
      <p className="muted">{reply.name.split(/(?<=\/)/).flatMap((part, at) => [part, <wbr key={at} />])}</p>
      {reply.isAside && <p>It is among the nodes that are not drawn.</p>}
      <dl>
        {reply.attributes.map(([key, value], at) => (
          <div key={at}>
            <dt className="muted">{key}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {Object.entries({ Inputs: reply.inputs, 'Used by': reply.outputs }).map(
        ([label, mentions]) =>
          mentions.total > 0 && (
            <div key={label}>
              <h5>{label}</h5>
              <MentionList label={label} mentions={mentions} onChoose={onChoose} />
            </div>
          ),
      )}
    </Side>
  );
}
