import { Component, type ReactNode } from 'react';
import { messageOf } from '../../format/error-message';
import { useWaitingParts } from '../../store/page-parts';
import { useUnfinished } from '../hooks/turns';
import { Button } from './Button';

interface Props {
  /** What failed, as the subject of a sentence. */
  what: string;
  children: ReactNode;
}

/** Shows a failure in place, and leaves the rest of the page working. */
export class ErrorBoundary extends Component<Props, { reason?: string }> {
  override state: { reason?: string } = {};

  static getDerivedStateFromError(error: unknown): { reason: string } {
    return { reason: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.reason === undefined) return this.props.children;
    return (
      <div className="message" role="alert">
        <p>
          {this.props.what} could not be drawn: {this.state.reason}
        </p>
        <Button onClick={() => this.setState({ reason: undefined })}>Try again</Button>
      </div>
    );
  }
}

/** A placeholder for a part of the page whose code is still loading. */
export function PartPending(): ReactNode {
  useUnfinished(true);
  return useWaitingParts() > 0 && <p className="message">Waiting for the server…</p>;
}
