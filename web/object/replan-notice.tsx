import type { Overview } from '../../src/server/api/schemas.ts';
import { Counts } from '../components/badges.tsx';
import { Notice } from '../components/states.tsx';

interface Props {
  overview: Overview;
  path: string;
  /** Whether this page has asked for the plan, or has seen it being made. */
  followed: boolean;
  onDismiss(): void;
}

/** The progress of a replan, and then its answer for as long as that describes the object. */
export function ReplanNotice({ overview: { replan, watched, can }, path, followed, onDismiss }: Props) {
  if (!replan || !followed || replan.outdated) return null;
  switch (replan.state) {
    case 'queued':
      return (
        <Notice tone={watched ? 'info' : 'warn'}>
          <p>A new plan is asked for, and {watched ? 'waits for its turn…' : 'is made once a controller runs it.'}</p>
        </Notice>
      );
    case 'planning':
      return (
        <Notice tone="info">
          <p>Planning… {can.readPlans && <a href={`${path}/logs`}>Follow the log</a>}</p>
        </Notice>
      );
    case 'changes':
      return (
        <Notice tone="info" onDismiss={onDismiss}>
          <p>
            The new plan has changes: <Counts counts={replan.counts ?? {}} />{' '}
            {can.readPlans && <a href={`${path}/plan`}>Read {replan.planId}</a>}
          </p>
        </Notice>
      );
    case 'no-changes':
      return (
        <Notice tone="good" onDismiss={onDismiss}>
          <p>No changes. The new plan has found nothing to do.</p>
        </Notice>
      );
    case 'error':
      return (
        <Notice tone="bad" onDismiss={onDismiss}>
          <p class="lines">
            <strong>The replan has failed.</strong> {replan.message}
          </p>
        </Notice>
      );
  }
}
